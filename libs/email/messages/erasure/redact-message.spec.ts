import { createTransport } from 'nodemailer';
import PostalMime from 'postal-mime';
import { redactMessage } from '#email/mime';
import { AddressMatcher } from './address-matcher.js';

const ann = new AddressMatcher('ann+news@example.test');
const written = async (mail) =>
  (
    await createTransport({ streamTransport: true, buffer: true, newline: 'windows' }).sendMail({
      from: 'shop@example.test',
      ...mail,
    })
  ).message as Buffer;

const INVITATION = [
  'BEGIN:VCALENDAR',
  'ATTENDEE;CN=Ann Lee:mailto:ann+ne',
  ' ws@example.test',
  'ATTENDEE;CN=Ben:mailto:ben@example.test',
  'END:VCALENDAR',
].join('\r\n');

it.each(['base64', 'quoted-printable'])(
  'takes an address out of the headers and the %s parts, and leaves the rest',
  async (textEncoding) => {
    const photo = Buffer.from(Array.from({ length: 300 }, (_, n) => n % 256));
    const message = await written({
      textEncoding,
      to: 'Änn Lee <Ann+News@example.test>',
      cc: ['Bén <ben@example.test>', 'ann+news@example.test', 'joann+news@example.test'],
      subject: 'Grüße an ann+news@example.test',
      text: `${'Grüße '.repeat(9)}ann+news@example.test, joann+news@example.test`,
      html: '<a href="https://example.test/?for=ann%2Bnews%40example.test">Größe</a>',
      attachments: [
        { filename: 'photo.png', content: photo },
        { filename: 'invite.ics', content: INVITATION },
      ],
    });
    const redacted = await redactMessage(message, ann);
    const read = await PostalMime.parse(redacted);
    expect(read).toMatchObject({
      cc: [{ name: 'Bén', address: 'ben@example.test' }, { address: 'joann+news@example.test' }],
      subject: 'Grüße an erased@erased.invalid',
      text: expect.stringContaining('Grüße erased@erased.invalid, joann+news@example.test'),
      html: expect.stringContaining('?for=erased@erased.invalid">Größe</a>'),
    });
    expect(read.to).toBeUndefined();
    const [image, invitation] = read.attachments.map(({ content }) => Buffer.from(content as any));
    expect(image).toEqual(photo);
    expect(String(invitation).match(/^ATTENDEE.*/gm)).toEqual([expect.stringContaining('Ben')]);
    expect(redacted.toString('latin1')).not.toMatch(/(?<!\r)\n/);
  },
);

it('drops a display name that holds the address, and keeps that mailbox', async () => {
  const named = (address) => ({ name: `Änn (${ann.text})`, address });
  const message = await written({
    from: named('forms@example.test'),
    to: named('crm@example.test'),
  });
  expect(await PostalMime.parse(await redactMessage(message, ann))).toMatchObject({
    from: { name: '', address: 'forms@example.test' },
    to: [{ name: '', address: 'crm@example.test' }],
  });
});

it.each([
  ["'ann@example.test'", true],
  ['?next=%2Fstop%3Ffor%3Dann%40example.test', true],
  ["o'ann@example.test", false],
  ['?for=jo%2Bann%40example.test', false],
])('tells whether %s mentions ann@example.test', (text, isMentioned) => {
  expect(new AddressMatcher('ann@example.test').isMentionedIn(text)).toBe(isMentioned);
});

it('gives back the very bytes of a message that lacks the address', async () => {
  const attachments = [
    { filename: 'a.txt', content: 'Größe' },
    { filename: 'empty.txt', content: '' },
  ];
  for (const mail of [{ text: 'Hi' }, { text: 'Grüße', html: '<p>Hi', attachments }]) {
    const message = await written({ to: 'ben@example.test', ...mail });
    expect(String(await redactMessage(message, ann))).toBe(String(message));
  }
});

it('keeps the bytes of a legacy character set', async () => {
  const message = (address) =>
    Buffer.from(
      `X-Note: Gr\xfc\xdfe\r\nContent-Type: text/plain; charset=iso-8859-1\r\n\r\nGr\xfc\xdfe, ${address}\r\n`,
      'latin1',
    );
  expect(await redactMessage(message(ann.text), ann)).toEqual(message('erased@erased.invalid'));
});

it('reaches into a message of more parts than can be taken apart', async () => {
  const parts = `--b\r\n\r\n${ann.text}\r\n`.repeat(1200);
  const message = Buffer.from(`Content-Type: multipart/mixed; boundary=b\r\n\r\n${parts}--b--\r\n`);
  expect(String(await redactMessage(message, ann))).not.toContain('ann+');
});

it.each([
  ['UTF-16LE', (text) => Buffer.from(`\uFEFF宛先\t${text}\r\n`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`宛先 ${text}\r\n`, 'utf16le').swap16()],
  ['ISO-2022-JP', (text) => Buffer.from(`\x1b$B08@h\x1b(B${text}\x1b$B08@h\x1b(B\r\n`)],
])('takes an address out of a part in %s, and keeps every other byte', async (charset, encoded) => {
  const content = encoded('ann+news@example.test, joann+news@example.test');
  const contentType = `text/csv; charset=${charset}`;
  const message = await written({
    text: 'Hello',
    attachments: [
      { filename: 'list.csv', content, contentType, contentTransferEncoding: 'base64' },
    ],
  });
  const [file] = (await PostalMime.parse(await redactMessage(message, ann))).attachments;
  expect(Buffer.from(file.content as ArrayBuffer)).toEqual(
    encoded('erased@erased.invalid, joann+news@example.test'),
  );
});
