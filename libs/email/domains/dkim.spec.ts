import { createPrivateKey } from 'node:crypto';
import fc from 'fast-check';
import { dkimVerify } from 'mailauth/lib/dkim/verify.js';
import { compose } from '#email/mime';
import { newDkimKey, signatureFor } from './dkim.js';

let sign: (message: Buffer, unsignedHeaders?: string[]) => Promise<Buffer>;
let verdictOn: (message: Buffer) => Promise<string>;

beforeAll(async () => {
  const { selector, publicKey, privateKey } = await newDkimKey();
  const key = { domain: 'example.test', selector, privateKey: createPrivateKey(privateKey) };
  const resolver = async () => [[`v=DKIM1; k=rsa; p=${publicKey}`]];
  sign = async (message, unsigned = []) =>
    Buffer.concat([await signatureFor(message, key, unsigned), message]);
  verdictOn = async (message) => (await dkimVerify(message, { resolver })).results[0].status.result;
});

const email = (subject: string, text: string, more = {}) =>
  compose({
    messageId: 'one@example.test',
    date: new Date(0),
    from: { name: 'Zoë', address: 'zoë@example.test' },
    to: [{ name: 'Doe, Jane', address: 'jane@example.test' }],
    cc: [],
    replyTo: [],
    subject,
    html: null,
    text,
    headers: { 'List-Unsubscribe': '<https://example.test/stop>' },
    attachments: [],
    ...more,
  });

it('signs any message so that an independent verifier passes it', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }),
    fc.string({ unit: fc.constantFrom('a', ' ', '\t', '\n', '\r\n', '.') }),
  );
  const subject = fc.string({
    unit: fc.constantFrom('a', ' ', 'é', '漢'),
    maxLength: 200,
    size: 'max',
  });
  await fc.assert(
    fc.asyncProperty(subject, text, fc.option(text), async (subject, text, html) => {
      expect(await verdictOn(await sign(email(subject, text, { html })))).toBe('pass');
    }),
    {
      seed: 6376,
      numRuns: 80,
      examples: [
        ['', '', null],
        ['Hi', '\n\n', null],
        ['Hi', 'a\n\n\n', null],
      ],
    },
  );
});

it("signs a mail client's own message, with its odd spacing, repeats and raw bytes", async () => {
  const head =
    'FROM: a@example.test\r\nSubject :  caf\xe9\r\n\tmore \r\nCc: b@x.test\r\nCc: c@x.test';
  expect(await verdictOn(await sign(Buffer.from(`${head}\r\n\r\n\xff \r\n\r\n`, 'latin1')))).toBe(
    'pass',
  );
});

it.each([
  ['body', (raw: string) => raw.replace('Pay 10', 'Pay 99')],
  ['subject', (raw: string) => raw.replace('Invoice', 'Receipt')],
  ['unsubscribe link', (raw: string) => raw.replace('/stop', '/else')],
  ['count of subjects', (raw: string) => `Subject: Urgent\r\n${raw}`],
])('no longer passes once the %s changes', async (_part, change) => {
  const raw = (await sign(email('Invoice', 'Pay 10'))).toString();
  expect(await verdictOn(Buffer.from(raw))).toBe('pass');
  expect(await verdictOn(Buffer.from(change(raw)))).not.toBe('pass');
});

it('survives a relay that replaces Date and Message-ID only if those are left unsigned', async () => {
  const relayed = async (unsigned: string[], subject = 'Invoice') =>
    Buffer.from(
      (await sign(email('Invoice', 'Pay 10'), unsigned))
        .toString()
        .replace(/^Date: .*/m, 'Date: Sat, 2 Jan 2027 03:04:05 +0000')
        .replace(/^Message-ID: .*/m, 'Message-ID: <relay@example.test>')
        .replace('Invoice', subject),
    );
  expect(await verdictOn(await relayed(['date', 'message-id']))).toBe('pass');
  expect(await verdictOn(await relayed(['date', 'message-id'], 'Receipt'))).toBe('fail');
  expect(await verdictOn(await relayed(['date']))).toBe('fail');
  expect(await verdictOn(await relayed(['message-id']))).toBe('fail');
});
