import fc from 'fast-check';
import PostalMime from 'postal-mime';
import { readBody } from './read-body.js';
import { mailboxesOf } from './read-mailboxes.js';
import { Submission } from './submission.js';

const submitted = (text: string) => Submission.read('account', Buffer.from(text, 'latin1'));
const passedOn = (submission: Submission) => submission.toBuffer().toString('latin1');

test('any body is passed on as it came, but for its line ends', async () => {
  const unchanged = async (bytes: Uint8Array) => {
    const body = `${Buffer.from(bytes).toString('latin1')}.\n`;
    expect(passedOn(await submitted(`From: a@example.test\n\n${body}`))).toBe(
      `From: a@example.test\r\n\r\n${body.replace(/\r\n?|\n/g, '\r\n')}`,
    );
  };
  await fc.assert(fc.asyncProperty(fc.uint8Array({ maxLength: 500, size: 'max' }), unchanged), {
    seed: 5,
  });
});

test('custom headers are those that fit, and the message keeps them all', async () => {
  const head = `From: a@example.test\r\nX-A: 1\r\nX-Long: ${'x'.repeat(100)}\r\nX-B: 2\r\nX-C: 3\r\n`;
  const submission = await submitted(`${head}\r\nHi\r\n`);
  expect(submission.customHeaders(2, 100)).toEqual({ 'X-A': '1', 'X-B': '2' });
  expect(Object.keys(submission.customHeaders(9, 126))).toEqual(['X-A', 'X-Long', 'X-B']);
  expect(passedOn(submission)).toContain(head);
});

test.each([0, 1])(
  'a long message gains no blank line, whatever its alignment (%d)',
  async (shift) => {
    const body = `${'x'.repeat(shift)}${'\r\n'.repeat(300_000)}`;
    expect(passedOn(await submitted(`A: b\n\n${body}`))).toBe(`A: b\r\n\r\n${body}`);
  },
);

test('Bcc goes, however it is spelled or folded, and so does a taken header', async () => {
  const submission = await submitted(
    'BCC : a@example.test,\r\n b@example.test\nX-A: 1\rbcc:c@example.test\r\nX-Key:\r\n k\r\n\r\nBcc: prose\r\n',
  );
  expect(submission.take('x-key')).toBe('k');
  expect(passedOn(submission)).toBe('X-A: 1\r\n\r\nBcc: prose\r\n');
});

test.each([
  'To: a@example.test',
  'From: nobody',
  'From: a@example.test, b@example.test',
  'From: a@example.test\r\nFrom: b@example.test',
])('%j names no single author', async (head) => {
  const submission = await submitted(`${head}\r\n\r\nHi\r\n`);
  expect(() => submission.settleFrom()).toThrow('one From header');
});

test.each([
  ['=?UTF-8?Q?Zo=C3=AB?= <z@example.test>', '=?UTF-8?Q?Zo=C3=AB?= <z@example.test>'],
  ['z@example.test (Cron Daemon)', 'Cron Daemon <z@example.test>'],
  ['boss@other.test <z@example.test>', '"boss@other.test" <z@example.test>'],
])('From: %s leaves no doubt of its address', async (given, written) => {
  const submission = await submitted(`From: ${given}\r\n\r\n`);
  expect(submission.settleFrom().address).toBe('z@example.test');
  expect(passedOn(submission)).toBe(`From: ${written}\r\n\r\n`);
});

test('a message that grows past the limit as its line ends are mended is refused', async () => {
  const message = Buffer.from(`A: b\r\n${'\n'.repeat(47)}`);
  expect((await Submission.read('account', message, 100)).toBuffer()).toHaveLength(100);
  await expect(Submission.read('account', message, 99)).rejects.toThrow('larger than 99 bytes');
});

test('the event loop goes on while the line ends of a long message are mended', async () => {
  let hasPassed = false;
  setImmediate(() => (hasPassed = true));
  const submission = await submitted(`A: b${'\r'.repeat(18_000_000)}`);
  expect(hasPassed).toBe(true);
  expect(submission.toBuffer()).toHaveLength(36_000_004);
});

test("its heading is what a full parser finds, as keys' stored fingerprints need", async () => {
  const address = fc.constantFrom(
    'a@example.test',
    '"Doe, J" <j@Example.test>',
    '=?UTF-8?Q?Zo=C3=AB?=\r\n =?UTF-8?B?w6k=?= <z@example.test>',
    Buffer.from('Zoë <zoë@example.test>\u00A0').toString('latin1'),
    'Gr\xFC\xDFe <g@example.test> ',
    'Team: b@example.test,\r\n\tc@example.test;',
    'root (Cron)',
  );
  const header = fc
    .tuple(
      fc.constantFrom('From', 'TO', 'cc', 'Reply-To', 'Subject'),
      fc.array(address, { maxLength: 3 }),
    )
    .map(([name, values]) => `${name}: ${values.join(', ')}\r\n`);
  const agrees = async (headers: string[]) => {
    const message = Buffer.from(`${headers.join('')}\r\nHi\r\n`, 'latin1');
    const { from, to = [], cc = [], replyTo = [], subject = '' } = await PostalMime.parse(message);
    expect((await Submission.read('account', message)).heading()).toEqual({
      from: mailboxesOf(from ? [from] : []),
      to: mailboxesOf(to),
      cc: mailboxesOf(cc),
      replyTo: mailboxesOf(replyTo),
      subject,
    });
  };
  await fc.assert(fc.asyncProperty(fc.array(header, { minLength: 1 }), agrees), { seed: 5 });
});

test('a message too tangled to read shows no body', async () => {
  const nested = Array.from(
    { length: 300 },
    (_, n) => `Content-Type: multipart/mixed; boundary=b${n}x\r\n\r\n--b${n}x\r\n`,
  );
  const submission = await submitted(`${nested.join('')}\r\nHi\r\n`);
  expect(await readBody(submission.start())).toEqual({ html: null, text: null, files: [] });
});

test('text with no headers is refused', async () => {
  await expect(submitted('Hello there\r\n')).rejects.toThrow('Header 1 is not of the form');
});

test('the address headers hold 1,000 @ signs and 64 kB in all', async () => {
  const from = 'From: a@example.test\n';
  const to = `To: ${'b@example.test,'.repeat(999)}\n`;
  expect((await submitted(`${from}${to}\nHi`)).heading().to).toHaveLength(999);
  for (const more of ['Cc: c@example.test', `Reply-To: ${'c,'.repeat(26_000)}`])
    await expect(submitted(`${from}${to}${more}\n\nHi`)).rejects.toThrow('1,000 @ signs and 64 kB');
});
