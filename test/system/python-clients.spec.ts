import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { compose } from '../../libs/email/mime/index.js';
import { startStack, until } from '../support/index.js';
import { newAddress, reaches, send } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';

let stack, account, port;
/** The BODY parameter that the relay was given, by recipient. */
const declared = new Map();

beforeAll(async () => {
  stack = await startStack({ env: { SMTP_INGRESS_PORT: '0', ALLOW_PRIVATE_URLS: 'true' } });
  stack.smtp.on('rcpt', ({ address, session }) => {
    declared.set(address, session.envelope.mailFrom.args.BODY);
  });
  account = await stack.account();
  ({ port } = await until(() => stack.apis[0].logs.find(({ msg }) => msg === 'smtp ready')));
});
afterAll(() => stack?.stop());

async function python(script: string, args: unknown[], input = '') {
  const running = promisify(execFile)(
    '/usr/bin/python3',
    [`test/system/python/${script}.py`, ...args.map(String)],
    { maxBuffer: 2 ** 26 },
  );
  running.child.stdin.end(input);
  return (await running).stdout;
}
const base64 = (content: string | Uint8Array) => Buffer.from(content).toString('base64');
const read = async (messages: Buffer[]) =>
  JSON.parse(await python('read_mail', [], JSON.stringify(messages.map(base64))));
async function arrival(address: string) {
  const { raw } = await until(() => stack.smtp.to(address)[0]);
  const [message] = await read([raw]);
  expect(message.defects).toEqual([]);
  return message;
}
const ALL_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => byte);

describe('over SMTP', () => {
  test("Python's smtplib sends once for two tries, with names and files whole", async () => {
    const to = newAddress();
    await python('send_with_smtplib', [port, account.apiKey, to]);
    expect(await arrival(to)).toMatchObject({
      names: ['Zoë Müller', 'Lee, Ann'],
      headers: { Subject: 'Grüße' },
      text: 'Schöne Grüße\r\n.\r\nEnde\r\n',
      files: [
        { filename: 'Rechnung März.pdf', base64: base64(ALL_BYTES) },
        { message: { headers: { Subject: 'Réclamation' }, text: 'Où est mon colis ?\r\n' } },
      ],
    });
    const { body } = await account.get(`/emails?to=${to}`);
    expect(body.data).toMatchObject([{ subject: 'Grüße', bcc: [`archive.${to}`] }]);
    await reaches(account, body.data[0], 'sent');
    expect(stack.smtp.to(`archive.${to}`)).toHaveLength(1);
  });

  test('Django sends two on one connection, and its own header reaches the webhook', async () => {
    const django = await stack.account();
    const receiver = await startReceiver(stack);
    await django.post('/webhooks', { endpoint: receiver.url, events: ['email.sent'] });
    const to = newAddress();
    expect(await python('send_with_django', [port, django.apiKey, to])).toBe('2\n');
    expect(await arrival(to)).toMatchObject({
      names: ['Zoë Müller', 'Åsa'],
      headers: { Subject: 'Grüße aus Köln' },
      text: 'Schöne Grüße',
      files: [{ filename: 'Übersicht.csv', text: 'name\r\nZoë\r\n' }],
    });
    expect((await arrival(`second.${to}`)).headers.Subject).toBe('Second');
    const event = await until(() =>
      receiver.events('email.sent').find(({ data }) => data.to[0] === to),
    );
    expect(event.data.headers).toEqual([{ name: 'X-Metadata', value: '{"order": 1234}' }]);
  });
});

describe("read by Python's parser", () => {
  const ASCII_MAIL = 'From: a@example.test\nSubject: Inner\n\nHello\n.\nBye\n';
  const ACCENTED_MAIL =
    'Subject: Inner\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\nCafé\r\n';
  const LONG_MAIL = `Subject: Inner\n\n${'x'.repeat(2000)}\n`;
  const PARTS = 'Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n--b--\n';
  const INVITATION = 'BEGIN:VCALENDAR\nMETHOD:REQUEST\nSUMMARY:Café "Zoë"\nEND:VCALENDAR\n';
  const opens = (text: string) => ({ message: { headers: { Subject: 'Inner' }, text } });
  const opaque = (bytes) => ({ type: 'application/octet-stream', base64: base64(bytes) });
  const latin1 = Buffer.from('Zoë', 'latin1');

  test('every kind of file opens, with or without a type', async () => {
    const cases = [
      ['lf.eml', undefined, ASCII_MAIL, opens('Hello\r\n.\r\nBye\r\n')],
      ['lf', 'message/rfc822', ASCII_MAIL, opens('Hello\r\n.\r\nBye\r\n')],
      ['cr.eml', undefined, 'Subject: Inner\r\rHello\r', opens('Hello\r\n')],
      ['accent.eml', undefined, ACCENTED_MAIL, opens('Café\r\n')],
      ['bom.eml', 'Message/RFC822', `\uFEFF${ACCENTED_MAIL}`, opens('Café\r\n')],
      ['global', 'message/global', ACCENTED_MAIL, opens('Café\r\n')],
      ['long.eml', undefined, LONG_MAIL, opaque(LONG_MAIL)],
      ['binary.eml', 'message/rfc822', `${ASCII_MAIL}\0\r.`, opaque(`${ASCII_MAIL}\0\r.`)],
      ['no-mail.eml', undefined, 'just some words', opaque('just some words')],
      ['parts', 'multipart/mixed; boundary=b', PARTS, opaque(PARTS)],
      ['names.csv', undefined, 'Zoë\nÅsa', { type: 'text/csv', text: 'Zoë\nÅsa' }],
      ['names', 'text/plain', 'Zoë', { text: 'Zoë' }],
      ['wide.txt', undefined, Buffer.from('\uFEFFZoë', 'utf16le'), { text: 'Zoë' }],
      ['given.txt', 'text/plain; Charset="iso-8859-1"', latin1, { text: 'Zoë' }],
      ['unknown.csv', undefined, latin1, opaque(latin1)],
      ['typed.csv', 'text/csv', latin1, { type: 'text/csv', base64: base64(latin1) }],
      ['é.pdf', 'application/pdf; name="é.pdf"', ALL_BYTES, { base64: base64(ALL_BYTES) }],
      ['empty.txt', undefined, '', { text: '' }],
      ['a.ics', undefined, INVITATION, { parameters: { method: 'REQUEST' }, text: INVITATION }],
    ] as const;
    const { to } = await send(account, {
      attachments: cases.map(([filename, content_type, content]) => ({
        filename,
        content_type,
        content: base64(content),
      })),
    });
    expect((await arrival(to)).files).toMatchObject(
      cases.map(([filename, , , expected]) => ({ filename, ...expected })),
    );
    expect(declared.get(to)).toBe('8BITMIME');
  });

  test('a long name gains no space', async () => {
    const name = 'Zoë Müller, Leiterin der Abteilung für auswärtige Angelegenheiten';
    const { to } = await send(account, { from: `"${name}" <shop@example.test>` });
    expect((await arrival(to)).names[0]).toBe(name);
  });

  test('any file name and subject are the same text', async () => {
    const pieces = fc.oneof(
      fc.string(),
      fc.string({ unit: 'grapheme' }),
      fc.constantFrom(...'"\\\'*%;, é', '%41', 'a b '.repeat(30), '請求書'.repeat(20), '=?x'),
    );
    const names = fc
      .sample(fc.array(pieces, { maxLength: 6 }), { seed: 5, numRuns: 300 })
      .map((each) => `a${[...each.join('')].slice(0, 250).join('')}.pdf`);
    const ann = { name: '', address: 'ann@example.test' };
    const messages = names.map((name) =>
      compose({
        ...{ messageId: 'id@example.test', date: new Date(), from: ann, to: [ann], cc: [] },
        ...{ replyTo: [], subject: name, html: null, text: 'Hello', headers: {} },
        attachments: [
          { filename: name, contentType: null, contentId: null, content: Buffer.of(1) },
        ],
      }),
    );
    const seen = await read(messages);
    expect(seen.map(({ files }) => files[0].filename)).toEqual(names);
    expect(seen.map(({ headers }) => headers.Subject)).toEqual(names);
  });
});
