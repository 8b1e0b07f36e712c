import fc from 'fast-check';
import { draftFrom } from './draft.js';
import { readSubmitted } from './submitted.js';

const email = { from: 'a@example.test', to: 'b@example.test', subject: 'Hi', text: 'Hello' };
const byJson = (name, value) => draftFrom({ ...email, headers: { [name]: value } });
async function bySmtp(...lines) {
  const message = Buffer.from(['From: a@example.test', ...lines, '', 'Hello'].join('\r\n'));
  const envelope = { from: undefined, to: [{ name: '', address: email.to }] };
  return (await readSubmitted('account', envelope, message)).draft();
}
const word = (text) => `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;
const TO = '{"to":["x@example.test"]}';

test.each([
  ['X-SMTPAPI', TO, '"to"'],
  ['x-smtpapi', '{"category":"a", "CC" : ["x@example.test"]}', '"cc"'],
  ['X-SMTPAPI', '{"\\u0062cc":"x@example.test"}', '"bcc"'],
  ['X-SMTPAPI', '{"to":["x@example.test"],"to":[]}', '"to"'],
  ['X-SMTPAPI', '{"filters":{"bcc":{"settings":{"enable":1}}},"filters":{}}', '"filters.bcc"'],
  ['X-SMTPAPI', '{"category":"}\\"{[","to":["x@example.test"]}', '"to"'],
  ['X-SMTPAPI', `${word('{"t')} ${word('o":["x@example.test"]}')}`, '"to"'],
  ['X-SMTPAPI', `{"category":"${word('","to":["x@example.test"],"a":"')}"}`, '"to"'],
  ['X-SMTPAPI', "{to:['x@example.test']}", 'JSON object'],
  ['X-SMTPAPI', `[${TO}]`, 'JSON object'],
  ['X-MSYS-API', '{"archive":[{"email":"x@example.test"}]}', '"archive"'],
  ['X-SIB-API', '{"bcc":[{"email":"x@example.test"}]}', '"bcc"'],
  ['X-MC-BccAddress', 'x@example.test', 'add a recipient'],
])('%s: %s is refused by name', async (name, value, reason) => {
  const message = new RegExp(`${name} .*${reason}`, 'i');
  expect(() => byJson(name, value)).toThrow(message);
  await expect(bySmtp(`${name}: ${value}`)).rejects.toThrow(message);
});

test('a command is found wherever it is folded, and in any repeat of the header', async () => {
  for (let at = 1; at < TO.length; at++) {
    const folded = `X-SMTPAPI : ${TO.slice(0, at)}\r\n\t${TO.slice(at)}`;
    await expect(bySmtp('X-SMTPAPI: {}', folded, 'X-SMTPAPI: {}')).rejects.toThrow('"to"');
  }
});

test.each([
  ['X-SMTPAPI', '{"category":["to","bcc"],"unique_args":{"to":"Zoë","bcc":"no"},"to":[]}'],
  ['X-SMTPAPI', '{"filters":{"clicktrack":{"settings":{"enable":0}}}}'],
  ['X-SMTPAPI', word('{"category":"Grüße"}')],
  ['X-MSYS-API', '{"options":{"open_tracking":false},"metadata":{"cc":1}}'],
  ['X-Mailgun-Variables', '{"to":"x"}'],
])('%s: %s is passed on as it is', async (name, value) => {
  expect(byJson(name, value).headers).toEqual({ [name]: value });
  expect((await bySmtp(`${name}: ${value}`)).raw.toString()).toContain(`${name}: ${value}\r\n`);
});

test('whatever unique_args holds, it neither hides a command nor is taken for one', () => {
  const text = fc.string({ unit: fc.constantFrom('to', '"', '\\', ':', '{', '}', '[', ']', ' ') });
  fc.assert(
    fc.property(fc.object({ key: text, values: [text], maxDepth: 2 }), (unique_args) => {
      const send = (more) => () => byJson('X-SMTPAPI', JSON.stringify({ unique_args, ...more }));
      expect(send({})).not.toThrow();
      expect(send({ to: ['x@example.test'] })).toThrow('"to"');
    }),
    { seed: 11, numRuns: 200 },
  );
});
