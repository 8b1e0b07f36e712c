import PostalMime from 'postal-mime';
import { withEchoedHeaders } from './echoed-headers.js';

const OURS = `${'a'.repeat(32)}-0-${'b'.repeat(20)}`;
const STOLEN = `${'c'.repeat(32)}-0-${'d'.repeat(20)}`;
const BODY = '\r\nX-SMTPAPI: in the body\r\n';

async function sentWith(provider, lines: string[], configurationSet?: string) {
  const given = Buffer.from([...lines, 'Subject: Grüße', BODY].join('\r\n'));
  const { headers, message } = withEchoedHeaders(given, provider, OURS, configurationSet);
  expect(message.toString()).toBe(`Subject: Grüße\r\n${BODY}`);
  expect(headers.toString()).toMatch(/^([ -~]{1,998}\r\n)+$/);
  const parsed = await PostalMime.parse(Buffer.concat([headers, message]));
  return parsed.headers.slice(0, -1).map(({ value }) => value);
}

test.each([
  ['ses', [], [`sendonce_id=${OURS}`, OURS]],
  [
    'ses',
    [`x-ses-message-tags: a=1,\r\n sendonce_id = ${STOLEN}`, `X-Sendonce-Id : ${STOLEN}`],
    [`sendonce_id=${OURS}, a=1`, OURS],
  ],
  ['postmark', [`X-PM-METADATA-sendonce_id: ${STOLEN}`], [OURS]],
  ['brevo', [], [OURS]],
  ['brevo', ['X-Mailin-custom: order 12'], [`order 12 ${OURS}`]],
  ['brevo', [`X-Mailin-custom: ${STOLEN}`], [OURS]],
  ['brevo', ['X-Mailin-custom: {"order":12}'], [`{"order":12,"sendonce_id":"${OURS}"}`]],
])('%s, given %j', async (provider, lines, values) => {
  expect(await sentWith(provider, lines)).toEqual(values);
});

test("a sender's configuration set outranks the relay's", async () => {
  expect((await sentWith('ses', [], 'ours'))[2]).toBe('ours');
  expect((await sentWith('ses', ['X-SES-CONFIGURATION-SET: own'], 'ours'))[2]).toBe('own');
});

test("Mailgun's variables are merged into one header, in ASCII", async () => {
  const values = await sentWith('mailgun', [
    'X-Mailgun-Variables: {"name": "Zoë"}',
    `X-Mailgun-Variables: =?UTF-8?B?${btoa(`{"order":1,"sendonce_id":"${STOLEN}"}`)}?=`,
  ]);
  expect(values.map((one) => JSON.parse(one))).toEqual([
    { name: 'Zoë', order: 1, sendonce_id: OURS },
  ]);
});

test("SendGrid's header keeps the sender's settings, however long", async () => {
  const own = {
    category: Array(200).fill('a category'),
    unique_args: { note: 'a word '.repeat(300) },
  };
  const values = await sentWith('sendgrid', [`X-SMTPAPI: ${JSON.stringify(own)}`]);
  expect(values.map((one) => JSON.parse(one))).toEqual([
    { ...own, unique_args: { ...own.unique_args, sendonce_id: OURS } },
  ]);
});

test('JSON that is nested without end is left out', async () => {
  const endless = `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  expect(await sentWith('mailgun', [`X-Mailgun-Variables: ${endless}`])).toEqual([
    `{"sendonce_id":"${OURS}"}`,
  ]);
});

test('a message without such a header is not copied', () => {
  const given = Buffer.from(`Subject: Hello\r\n${BODY}`);
  expect(withEchoedHeaders(given, 'sendgrid', OURS).message).toBe(given);
});
