import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createTransport } from 'nodemailer';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { laneOf } from '../../libs/email/messages/priority.js';
import { startStack, until } from '../support/index.js';
import { newAddress, newEmail } from '../support/mail.js';

let stack, account, port, tlsPort;
/** The BODY parameter that the relay was given, by sender. */
const declared = new Map();

beforeAll(async () => {
  // The library's own test certificate.
  const pair = new SMTPServer({ logger: false, secure: true }).options as any;
  const saved = (folder, name) => {
    writeFileSync(`${folder}/${name}.pem`, pair[name]);
    return `${folder}/${name}.pem`;
  };
  stack = await startStack({
    env: ({ folder }) => ({
      SMTP_INGRESS_PORT: '0',
      SMTP_INGRESS_TLS_PORT: '0',
      SMTP_INGRESS_CERT: saved(folder, 'cert'),
      SMTP_INGRESS_KEY: saved(folder, 'key'),
    }),
  });
  stack.smtp.on('rcpt', ({ session: { envelope } }) => {
    declared.set(envelope.mailFrom.address, envelope.mailFrom.args.BODY);
  });
  account = await stack.account();
  const ready = () => stack.apis[0].logs.filter(({ msg }) => msg === 'smtp ready');
  await until(() => ready().length === 2);
  [port, tlsPort] = ready().map((line) => line.port);
});
afterAll(() => stack?.stop());

const transport = (pass = account.apiKey, options = {}) =>
  createTransport({
    host: '127.0.0.1',
    port,
    auth: { user: 'resend', pass },
    ignoreTLS: true,
    ...options,
  });
const mail = (to, fields = {}) => ({ from: 'a@example.test', to, text: 'Hello', ...fields });
const idOf = ({ response }) => /[\da-f-]{36}/.exec(response)[0];
const arrival = (address) => until(() => stack.smtp.to(address)[0]);

test('a message arrives as it was written, for its envelope alone, with no Bcc', async () => {
  const kept = [
    'From: "Doe, Jane" <j@example.test>',
    'To: shown@example.test, not-in-envelope@example.test',
    'Subject: =?UTF-8?Q?Gr=C3=BC=C3=9Fe?=',
    'Date: Sat, 02 Jan 2027 03:04:05 +0100',
    'Message-ID: <own@example.test>',
    'Keywords: one',
    'Keywords: two',
    'Content-Type: multipart/signed; boundary=b; protocol="application/pgp-signature"',
    '',
    '--b',
    'Content-Type: text/plain; charset=iso-8859-1',
    'Content-Transfer-Encoding: 8bit',
    '',
    '.Grüße  ',
    '--b',
    'Content-Type: application/pgp-signature',
    '',
    'signature',
    '--b--',
    '',
  ].join('\r\n');
  const to = ['shown@example.test', 'hidden@example.test'];
  const sent = await transport().sendMail({
    envelope: { from: 'bounce+1@example.test', to },
    raw: Buffer.from(`Bcc: hidden@example.test\r\nIdempotency-Key: k\r\n${kept}`, 'latin1'),
  });
  expect((await account.get(`/emails/${idOf(sent)}`)).body).toMatchObject({
    message_id: '<own@example.test>',
    from: '"Doe, Jane" <j@example.test>',
    bcc: ['hidden@example.test'],
    subject: 'Grüße',
    text: expect.stringContaining('.Grüße'),
    recipients: to.map((address) => ({ address })),
  });
  const received = await arrival('hidden@example.test');
  expect(received).toMatchObject({ from: 'bounce+1@example.test', to });
  expect(received.raw.toString('latin1')).toBe(kept);
  expect(declared.get('bounce+1@example.test')).toBe('8BITMIME');
});

test('an erased address is not shown, whatever character set the message has it in', async () => {
  const to = ['erased@example.test', 'stays@example.test'];
  const head = 'Content-Type: text/plain; charset=utf-16le\r\nContent-Transfer-Encoding: base64';
  const body = Buffer.from('Ask erased@example.test', 'utf16le').toString('base64');
  const sent = await transport().sendMail({
    envelope: { from: 'a@example.test', to },
    raw: `From: a@example.test\r\n${head}\r\n\r\n${body}\r\n`,
  });
  const shown = async () => (await account.get(`/emails/${idOf(sent)}`)).body;
  await until(async () => (await shown()).last_event === 'sent');
  expect((await shown()).text).toContain('Ask erased@example.test');
  expect((await account.post('/api/v1/erasures', { email: to[0] })).status).toBe(200);
  expect((await shown()).text).toMatch(/^Ask (?!erased@example\.test)/);
});

test('the certificate files serve STARTTLS and TLS, and a wrong one stops the start', async () => {
  const tls = { rejectUnauthorized: false };
  for (const way of [
    { ignoreTLS: false, requireTLS: true },
    { port: tlsPort, secure: true },
  ]) {
    const { response } = await transport(undefined, { ...way, tls }).sendMail(
      mail('tls@example.test'),
    );
    expect(response).toMatch(/^250 /);
  }
  await expect(stack.addApi({ SMTP_INGRESS_KEY: `${stack.folder}/cert.pem` })).rejects.toThrow(
    'SMTP_INGRESS_CERT and SMTP_INGRESS_KEY must name the PEM files',
  );
});

test('attachments can be listed and downloaded, by their own account alone', async () => {
  const content = randomBytes(1_500_000);
  const attachments = [
    { filename: 'logo.png', content: Buffer.from('png'), cid: 'logo' },
    { filename: 'Übersicht 2027.pdf', content },
    { filename: 'notes.txt', content: 'Grüße', contentTransferEncoding: 'quoted-printable' },
  ];
  const html = '<img src="cid:logo">';
  const sent = await transport().sendMail(mail('files@example.test', { html, attachments }));
  const path = `/emails/${idOf(sent)}/attachments`;
  expect((await (await stack.account()).get(path)).status).toBe(404);

  for (const { body } of await Promise.all([account.get(path), account.get(path)])) {
    expect(body.data).toMatchObject([
      { filename: 'notes.txt', content_type: 'text/plain', size: 7 },
      { filename: 'Übersicht 2027.pdf', content_disposition: 'attachment', size: content.length },
      { filename: 'logo.png', content_disposition: 'inline', content_id: 'logo', size: 3 },
    ]);
    const download = await fetch(body.data[1].download_url);
    expect(content.equals(Buffer.from(await download.arrayBuffer()))).toBe(true);
  }
  const headers = { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` };
  const inConsole = (part) =>
    stack.anonymous.get(`/admin/emails/${idOf(sent)}/${part}`, { headers });
  expect((await inConsole('html')).text).toContain(`data:image/png;base64,${btoa('png')}`);
  expect((await inConsole('files/3')).text).toContain('To: files@example.test');

  const arrived = await PostalMime.parse((await arrival('files@example.test')).raw);
  expect(arrived.attachments).toHaveLength(3);
});

test('a large attachment arrives whole, and a bare message gains its Date and id', async () => {
  const content = randomBytes(3_000_000);
  await transport().sendMail(mail('large@example.test', { attachments: [{ content }] }));
  const large = await PostalMime.parse((await arrival('large@example.test')).raw);
  expect(content.equals(Buffer.from(large.attachments[0].content as ArrayBuffer))).toBe(true);

  const envelope = { from: 'root@elsewhere.test', to: 'bare@example.test' };
  const sent = await transport().sendMail({ envelope, raw: 'From: a@example.test\n\nHi' });
  const bare = await arrival(envelope.to);
  expect(bare.from).toBe(envelope.from);
  expect(declared.get(bare.from)).toBeUndefined();
  expect(await PostalMime.parse(bare.raw)).toMatchObject({
    messageId: `<${idOf(sent)}@example.test>`,
    date: expect.any(String),
  });
});

test('either key header makes a retry a replay, over SMTP or HTTP', async () => {
  const strict = await stack.account({ onMismatch: 'reject' });
  const keyed = (name, fields = {}) =>
    transport(strict.apiKey).sendMail(
      mail('once@example.test', { html: '<p>Hi</p>', headers: { [name]: 'order-1' }, ...fields }),
    );
  const names = ['Idempotency-Key', 'Resend-Idempotency-Key'];
  const sent = await Promise.all([...names, ...names].map((name) => keyed(name)));
  expect(new Set(sent.map(idOf)).size).toBe(1);
  await expect(keyed(names[0], { text: 'Other' })).rejects.toMatchObject({ responseCode: 554 });
  expect((await strict.get('/emails')).body.data).toHaveLength(1);

  const both = mail('both@example.test', { subject: 'Hi' });
  const { body } = await account.post('/emails', both, { key: 'both' });
  const again = await transport().sendMail({ ...both, headers: { 'Idempotency-Key': 'both' } });
  expect(idOf(again)).toBe(body.id);
});

test('250 waits for the commit', async () => {
  const blocker = await stack.pool.connect();
  await blocker.query('BEGIN; LOCK emails IN SHARE MODE');
  let answered = false;
  const sending = transport()
    .sendMail(mail('commit@example.test'))
    .finally(() => (answered = true));
  await until(
    async () =>
      (
        await stack.sql(`SELECT 1 FROM pg_locks WHERE NOT granted
    AND relation = 'emails'::regclass`)
      ).length > 0,
  );
  expect(answered).toBe(false);
  await blocker.query('ROLLBACK');
  blocker.release();
  expect((await account.get(`/emails/${idOf(await sending)}`)).status).toBe(200);
});

test('no key, a wrong key, two authors and a spent quota are refused', async () => {
  const refused = (sending, responseCode) =>
    expect(sending).rejects.toMatchObject({ responseCode });
  const plain = mail('refused@example.test');
  await refused(transport('', { auth: undefined }).sendMail(plain), 530);
  await refused(transport('wrong').sendMail(plain), 535);
  const raw = 'From: a@example.test\r\nFrom: b@example.test\r\n\r\nHi';
  await refused(transport().sendMail({ envelope: plain, raw }), 554);
  const spent = await stack.account({ dailyQuota: 0 });
  await refused(transport(spent.apiKey).sendMail(plain), 451);
  expect(await stack.sql('SELECT 1 FROM emails WHERE $1 = ANY (envelope_to)', [plain.to])).toEqual(
    [],
  );
});

test("another account's domain is refused, and a suppressed recipient is left out", async () => {
  const owner = await stack.account();
  const { id } = (await owner.post('/domains', { name: 'owned.test' })).body;
  await stack.sql(`UPDATE domains SET status = 'verified' WHERE id = $1`, [id]);
  const envelope = { from: 'a@example.test', to: 'b@example.test' };
  await expect(
    transport().sendMail({ envelope, raw: 'From: boss@owned.test\r\n\r\nHi' }),
  ).rejects.toMatchObject({ responseCode: 550 });

  await account.post('/suppressions', { email: 'gone@example.test' });
  await transport().sendMail(mail(['gone@example.test', 'here@example.test']));
  expect((await arrival('here@example.test')).to).toEqual(['here@example.test']);
});

test('a sending-only key works, until it is revoked under an open connection', async () => {
  const sender = await stack.account({ permission: 'sending_access' });
  const pool = transport(sender.apiKey, { pool: true, maxConnections: 1 });
  const send = () => pool.sendMail(mail('pooled@example.test'));
  await send();
  await stack.sql('UPDATE api_keys SET revoked_at = now() WHERE account_id = $1', [sender.id]);
  const refusal = await until(() =>
    send().then(
      () => undefined,
      (error) => error,
    ),
  );
  expect(refusal.response).toMatch(/^530 .*revoked/);
  pool.close();
});

describe('by JSON, batch and SMTP', () => {
  const ASK = 'Sendonce-Priority';
  const EXPIRES = { 'Sendonce-Expires-In': '600' };
  const LIST = { 'list-UNSUBSCRIBE': '<https://example.test/stop>' };
  const single = async (fields = {}, headers = {}) =>
    (await account.post('/emails', newEmail(fields), { headers })).body;
  const batch = async (emails, headers = {}) =>
    (await account.post('/emails/batch', emails.map(newEmail), { headers })).body;
  const submit = async (headers) => ({
    id: idOf(await transport().sendMail(mail(newAddress(), { headers }))),
  });

  test('an email has the priority that it asks for or implies, and a lane for it', async () => {
    const mixed = (await batch([{}, { headers: { [ASK]: 'high' } }])).data;
    const cases = [
      [await single(), 'normal'],
      [await single({}, { [ASK]: 'High' }), 'high'],
      [await single({ headers: LIST }), 'bulk'],
      [await single({ headers: LIST }, EXPIRES), 'high'],
      [await single({ headers: LIST }, { ...EXPIRES, [ASK]: 'normal' }), 'normal'],
      [await single({ headers: { [ASK]: 'bulk' } }, { [ASK]: 'high' }), 'bulk'],
      [mixed[0], 'bulk'],
      [mixed[1], 'high'],
      [(await batch([{}], EXPIRES)).data[0], 'high'],
      [await submit({}), 'normal'],
      [await submit(LIST), 'bulk'],
      [await submit({ ...LIST, [ASK]: 'high' }), 'high'],
      [await single({ scheduled_at: 'in 1 hour' }), 'bulk'],
    ];
    const rows = await stack.sql(
      `SELECT priority, lane, envelope_to[1] AS address FROM emails JOIN handovers USING (id)
       WHERE id = ANY ($1) ORDER BY array_position($1, id)`,
      [cases.map(([{ id }]) => id)],
    );
    expect(rows).toMatchObject(
      cases.map(([, priority]) => ({ priority, lane: laneOf(account.id, priority) })),
    );
    expect(new Set(rows.map(({ lane }) => lane)).size).toBe(3);
    for (const { address } of rows.slice(0, -1)) {
      expect((await arrival(address)).raw.toString()).not.toMatch(/sendonce-priority/i);
    }
  });

  test.each([
    [{ [ASK]: 'urgent' }, /Sendonce-Priority must be/],
    [{ 'X-SMTPAPI': '{"to":["more@example.test"]}' }, /X-SMTPAPI tells the relay to add/i],
  ])('%j is refused', async (headers, message) => {
    expect((await single({ headers })).message).toMatch(message);
    expect((await batch([{}, { headers }])).message).toMatch(message);
    await expect(submit(headers)).rejects.toThrow(message);
  });
});
