import { dkimVerify } from 'mailauth/lib/dkim/verify.js';
import { createTransport } from 'nodemailer';
import {
  BOUNCE_DOMAIN,
  dsn,
  FEEDBACK_PASSWORD,
  postEvents,
  postMail,
  sendgridEvent,
} from '../support/feedback.js';
import { freePort, startStack, until } from '../support/index.js';
import { finalCopies, newAddress, newEmail, reaches, send } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';

const DEAD = { type: 'bounce', reason: '550 5.1.1 No such user', status: '5.1.1' };
const SIGNED = new RegExp(`^[\\da-f-]{1,64}@${BOUNCE_DOMAIN}$`);

let stack, account, receiver, ingressPort;

beforeAll(async () => {
  ingressPort = await freePort();
  stack = await startStack({
    smtp: { hideDSN: false },
    env: ({ smtp }) => ({
      SMTP_URL: `${smtp.url}?name=main&provider=sendgrid&dsn=success`,
      SMTP_INGRESS_PORT: ingressPort,
      PRINT_URL: undefined,
      ALLOW_PRIVATE_URLS: 'true',
      BOUNCE_DOMAIN,
      FEEDBACK_PASSWORD,
    }),
  });
  account = await stack.account();
  receiver = await startReceiver(stack);
  const events = ['sent', 'delivered', 'bounced', 'complained', 'delivery_delayed', 'unknown'];
  await account.post('/webhooks', {
    endpoint: receiver.url,
    events: events.map((name) => `email.${name}`),
  });
});
afterEach(() => stack.smtp.reset());
afterAll(() => stack?.stop());

const copyOf = ({ to }, index = 0) => until(() => stack.smtp.to([to].flat()[0])[index]);
const shown = async ({ id }, client = account) => (await client.get(`/emails/${id}`)).body;
const suppressionOf = ({ to }, client = account) => client.get(`/suppressions/${to}`);

async function report(copy, event, more?) {
  const { status } = await postEvents(stack, [sendgridEvent(copy, event, more)]);
  expect(status).toBeLessThan(300);
}

async function sentEmail(more?) {
  const email = await send(account, more);
  await reaches(account, email, 'sent');
  return [email, await copyOf(email)];
}

/** All the events about an email, once those with these types have come. */
async function expectWebhooks({ id }, types: string[]) {
  const about = () =>
    receiver.requests.map(({ event }) => event).filter(({ data }) => data.email_id === id);
  await until(() => about().length >= types.length);
  await finalCopies(stack, account, []);
  expect(
    about()
      .map(({ type }) => type.slice(6))
      .sort(),
  ).toEqual(types.toSorted());
  return about();
}

describe('outgoing mail', () => {
  test('asks for DSNs, with each recipient as its own ORCPT', async () => {
    const envelopes = [];
    stack.smtp.on('dot', ({ session }) => void envelopes.push(structuredClone(session.envelope)));
    const to = [newAddress(), 'a+b=c@example.test'];
    const [, copy] = await sentEmail({ to });
    expect(copy.from).toMatch(SIGNED);
    const [{ mailFrom, rcptTo }] = envelopes;
    expect(mailFrom.args).toMatchObject({ RET: 'HDRS', ENVID: copy.from.split('@')[0] });
    expect(rcptTo.map(({ args }) => args)).toEqual(
      to.map((one) => ({ NOTIFY: 'SUCCESS,DELAY,FAILURE', ORCPT: `rfc822;${one}` })),
    );
  });

  test('has the Return-Path in `headers` as its envelope sender', async () => {
    const senders = [];
    stack.smtp.on('dot', ({ session }) => void senders.push(session.envelope.mailFrom));
    const [, copy] = await sentEmail({ headers: { 'Return-Path': '<back@elsewhere.test>' } });
    expect(senders).toMatchObject([{ address: 'back@elsewhere.test' }]);
    expect(senders[0].args.ENVID).toBeUndefined();
    expect(copy.raw.toString()).not.toMatch(/^Return-Path/im);
  });

  test.each([
    ['SHOP@example.test', undefined, SIGNED],
    ['back@elsewhere.test', undefined, /^back@elsewhere.test$/],
    ['shop@example.test', '<back@elsewhere.test>', /^back@elsewhere.test$/],
  ])('submitted from %s with Return-Path %s leaves from %s', async (from, returnPath, expected) => {
    const email = newEmail({ headers: returnPath && { 'Return-Path': returnPath } });
    const auth = { user: 'resend', pass: account.apiKey };
    await createTransport({ host: '127.0.0.1', port: ingressPort, auth }).sendMail({
      ...email,
      envelope: { from, to: email.to },
    });
    expect((await copyOf(email)).from).toMatch(expected);
  });

  test("keeps the sender's own provider header, and its DKIM signature verifies", async () => {
    const { records } = (await account.post('/domains', { name: 'signed.test' })).body;
    await stack.sql(`UPDATE domains SET status = 'verified' WHERE name = 'signed.test'`);
    const headers = { 'X-SMTPAPI': '{"unique_args": {"order": "Zoë"}}' };
    const [, copy] = await sentEmail({ from: 'shop@signed.test', headers });
    expect(copy.raw.toString().match(/^X-SMTPAPI/gim)).toHaveLength(1);
    expect(sendgridEvent(copy, 'delivered')).toMatchObject({
      order: 'Zoë',
      sendonce_id: copy.from.split('@')[0],
    });
    const key = records.find(({ record }) => record === 'DKIM').value;
    const { results } = await dkimVerify(copy.raw, { resolver: async () => [[key]] });
    expect(results[0].status.result).toBe('pass');
  });

  test("cannot have a signed address, or another account's domain, as its return path", async () => {
    const [, copy] = await sentEmail();
    const other = await stack.account();
    await other.post('/domains', { name: 'theirs.test' });
    await stack.sql(`UPDATE domains SET status = 'verified' WHERE name = 'theirs.test'`);
    const statusWith = async (more) => (await account.post('/emails', newEmail(more))).status;
    expect(await statusWith({ headers: { 'Return-Path': copy.from.toUpperCase() } })).toBe(422);
    expect(await statusWith({ from: copy.from })).toBe(422);
    const headers = { 'Return-Path': 'back@theirs.test' };
    await until(async () => (await statusWith({ headers })) === 403);
    expect(
      await statusWith({ from: 'shop@theirs.test', headers: { 'Return-Path': 'a@b.test' } }),
    ).toBe(403);
  });
});

test('racing repeats commit a bounce once, and it outlasts what comes late', async () => {
  const [email, copy] = await sentEmail();
  await Promise.all(Array.from({ length: 8 }, () => report(copy, 'bounce', DEAD)));
  await report(copy, 'delivered');
  await report(copy, 'deferred');
  expect(await shown(email)).toMatchObject({
    last_event: 'bounced',
    recipients: [{ status: 'bounced', reply: expect.stringContaining(DEAD.reason), relay: 'main' }],
    events: [{ type: 'bounced', recipient: email.to, source: 'sendgrid' }, { type: 'delivered' }],
  });
  const events = await expectWebhooks(email, ['sent', 'bounced']);
  expect(events.find(({ data }) => data.bounce).data).toMatchObject({
    to: [email.to],
    bounce: { type: 'Permanent', subType: 'NoEmail', diagnosticCode: [expect.any(String)] },
  });
  expect((await suppressionOf(email)).body).toMatchObject({
    origin: 'bounce',
    source_id: email.id,
  });
  expect((await suppressionOf(email, await stack.account())).status).toBe(404);
});

test('a delay, a delivery and a complaint each show, and only the complaint suppresses', async () => {
  const [email, copy] = await sentEmail();
  for (const [event, lastEvent, status] of [
    ['deferred', 'delivery_delayed', 404],
    ['delivered', 'delivered', 404],
    ['spamreport', 'complained', 200],
  ]) {
    await report(copy, event);
    expect((await shown(email)).last_event).toBe(lastEvent);
    expect((await suppressionOf(email)).status).toBe(status);
  }
  expect((await suppressionOf(email)).body.origin).toBe('complaint');
  await expectWebhooks(email, ['sent', 'delivery_delayed', 'delivered', 'complained']);
  expect(await finalCopies(stack, account, [email])).toEqual([1]);
});

test('reports on heavy emails are committed 2 MB of their fields at a time, and each counts', async () => {
  const headers = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`X-Note-${n}`, 'word '.repeat(150).trim()]),
  );
  const heavy = await stack.account();
  const emails = Array.from({ length: 100 }, () => newEmail({ headers }));
  const ids = (await heavy.post('/emails/batch', emails)).body.data.map(({ id }) => id);
  for (const id of ids) await reaches(heavy, { id }, 'sent');
  const copies = await Promise.all(emails.map((email) => copyOf(email)));

  const events = copies.map((copy) => sendgridEvent(copy, 'delivered'));
  expect((await postEvents(stack, events)).status).toBe(200);
  const commits = await stack.sql(
    `SELECT count(*)::integer FROM email_events WHERE email_id = ANY ($1) AND kind = 'delivered'
     GROUP BY xmin::text`,
    [ids],
  );
  const counts = commits.map(({ count }) => count);
  expect(counts.reduce((sum, count) => sum + count)).toBe(100);
  expect(Math.max(...counts)).toBeLessThanOrEqual(70);
});

test('forged and unmatched reports change nothing, and are counted', async () => {
  const [email, copy] = await sentEmail();
  const before = await shown(email);
  const { sendonce_id: reference } = sendgridEvent(copy, 'bounce');
  const count = async (outcome) => {
    const sum = 'SELECT coalesce(sum(count), 0)::integer AS count FROM tallies WHERE name = $1';
    return (await stack.sql(sum, [`report.sendgrid.${outcome}`]))[0].count;
  };
  await report(copy, 'bounce', { ...DEAD, sendonce_id: reference.replace('-0-', '-1-') });
  await report(copy, 'bounce', { ...DEAD, sendonce_id: email.id, 'smtp-id': before.message_id });
  await report(copy, 'bounce', { ...DEAD, email: 'stranger@example.test' });
  for (const to of [`0${copy.from}`, `${reference}@elsewhere.test`])
    await postMail(stack, to, dsn(email.to, 'failed', '5.1.1', DEAD.reason));
  expect(await shown(email)).toEqual(before);
  expect((await suppressionOf({ to: 'stranger@example.test' })).status).toBe(404);
  await until(async () => (await count('forged')) === 1 && (await count('unmatched')) === 2);
});

test("a provider's report with no reference is found by the relay's own id", async () => {
  stack.smtp.once('dot', '250 Ok: queued as abcDEF123');
  const to = [newAddress(), newAddress()];
  const [email, copy] = await sentEmail({ to });
  const more = { sendonce_id: undefined, sg_message_id: 'abcDEF123.filter1' };
  for (const one of to) await report(copy, 'delivered', { ...more, email: one });
  expect((await shown(email)).recipients).toMatchObject(to.map(() => ({ status: 'delivered' })));
});

describe('a report that comes before the answer to the dot', () => {
  const reportedEarly = async (answer, options?) => {
    stack.smtp.once('dot', async (copy) => {
      await report(copy, 'delivered');
      return answer;
    });
    const email = await send(account, {}, options);
    return [email, await reaches(account, email, 'delivered')];
  };

  test('is not overwritten by the record', async () => {
    const [email, { recipients }] = await reportedEarly('250 Ok: queued as 4XyZ12');
    expect(recipients[0].relay_message_id).toBe('4XyZ12');
    await expectWebhooks(email, ['sent', 'delivered']);
  });

  test.each([{}, { 'sendonce-on-unknown': 'resend' }])(
    'leaves no unknown and no resend if the answer is lost (%j)',
    async (headers) => {
      const [email] = await reportedEarly('drop', { headers });
      await expectWebhooks(email, ['sent', 'delivered']);
      expect(await finalCopies(stack, account, [email])).toEqual([1]);
    },
  );
});

describe('an unknown', () => {
  async function unknownEmail() {
    stack.smtp.once('dot', 'drop');
    const email = await send(account);
    await reaches(account, email, 'unknown');
    return [email, await copyOf(email)];
  }
  // A run of lost answers holds the relay for a moment, so the unknown attempt may not be the first.
  async function resend(email) {
    const { attempt } = await shown(email);
    const { body } = await account.post(`/emails/${email.id}/resolve`, {
      action: 'resend',
      attempt,
    });
    return body.resolved;
  }

  test('is settled by a mailed report, whatever the case of the address', async () => {
    const [email, copy] = await unknownEmail();
    await postMail(
      stack,
      copy.from.toUpperCase(),
      dsn('forwarded@example.test', 'relayed', '2.0.0'),
    );
    expect(await shown(email)).toMatchObject({ last_event: 'sent', events: [{ type: 'relayed' }] });
    expect(await resend(email)).toBe(false);
    await expectWebhooks(email, ['unknown', 'sent']);
    const headers = { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` };
    const page = await stack.anonymous.get(`/admin/emails/${email.id}`, { headers });
    expect(page.text).toContain('Sent once');
    expect(page.text).toContain(`Report from mail: passed on for ${email.to}`);
  });

  test('is not resent if a report comes while the resend is on its way to the dot', async () => {
    const [email, copy] = await unknownEmail();
    const held = [];
    const release = stack.smtp.stall('rcpt', (context) => held.push(context));
    expect(await resend(email)).toBe(true);
    await until(() => held.length > 0);
    await report(copy, 'delivered');
    const session = held[0].session;
    const closed = new Promise((resolve) => {
      const [connection] = [...stack.smtp.server.connections].filter(({ id }) => id === session.id);
      connection._socket.once('close', resolve);
    });
    release();
    await closed;
    expect(await finalCopies(stack, account, [email])).toEqual([1]);
    expect((await shown(email)).last_event).toBe('delivered');
  });

  test('that was resent shows that there may be two copies', async () => {
    const [email, copy] = await unknownEmail();
    expect(await resend(email)).toBe(true);
    await reaches(account, email, 'sent');
    await report(copy, 'delivered');
    expect(await shown(email)).toMatchObject({
      recipients: [{ status: 'delivered', possible_copies: 2 }],
      events: [{ type: 'delivered', is_latest_copy: false }],
    });
  });
});

test('a later bounce can be retried once, and its repeat says nothing of the new copy', async () => {
  const [email, first] = await sentEmail();
  const full = { type: 'blocked', reason: '552 5.2.2 Mailbox full' };
  await report(first, 'bounce', full);
  const retry = async (attempt) =>
    (await account.post(`/emails/${email.id}/retry`, { attempt })).body.retried;
  const { attempt } = await shown(email);
  expect(await retry(attempt)).toBe(true);
  await reaches(account, email, 'sent');
  await report(first, 'bounce', full);
  expect([(await shown(email)).last_event, await retry(attempt), await retry(attempt + 1)]).toEqual(
    ['sent', false, false],
  );
  await report(await copyOf(email, 1), 'delivered');
  expect((await shown(email)).last_event).toBe('delivered');
  expect(await finalCopies(stack, account, [email])).toEqual([2]);
});

test('erasure removes what reports said, and a later report brings nothing back', async () => {
  const [email, copy] = await sentEmail();
  await report(copy, 'bounce', {
    type: 'blocked',
    reason: `552 5.2.2 Zelda <${email.to}> is full`,
  });
  await expectWebhooks(email, ['sent', 'bounced']);
  expect((await account.post('/api/v1/erasures', { email: email.to })).status).toBe(200);
  await postMail(stack, copy.from, dsn(email.to, 'delivered', '2.0.0', `250 Zelda ${email.to}`));
  const after = await shown(email);
  expect(after.events).toMatchObject([{ type: 'bounced' }, { type: 'delivered' }]);
  expect(JSON.stringify(after)).not.toMatch(new RegExp(`Zelda|${email.to}`));
});

test('rates are shown by account and relay, in metrics and the console', async () => {
  const shop = await stack.account({ name: '<b>Shop</b>' });
  const [refused, ...to] = Array.from({ length: 5 }, () => newAddress());
  stack.smtp.on('rcpt', ({ address }) =>
    address === refused ? '550 5.1.1 No such user' : undefined,
  );
  const email = await send(shop, { to: [...to, refused] });
  await reaches(shop, email, 'sent');
  const copy = await copyOf(email);
  await report(copy, 'delivered', { email: to[0] });
  await report(copy, 'delivered', { email: to[0] });
  await report(copy, 'spamreport', { email: to[0] });
  await report(copy, 'bounce', { ...DEAD, email: to[1] });
  await report(copy, 'dropped', { reason: 'Bounced Address', email: to[2] });

  const headers = { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` };
  const page = async (path) => (await stack.anonymous.get(path, { headers })).text;
  const labels = `{by="account",name="<b>Shop</b>",id="${shop.id}",window="1d"}`;
  const metrics = await until(async () => {
    const text = await page('/metrics');
    return text.includes(`sendonce_bounce_rate${labels} 0.4\n`) && text;
  });
  expect(metrics).toContain(`sendonce_rated_recipients${labels} 5\n`);
  expect(metrics).toContain(`sendonce_delivery_rate${labels} 0.2\n`);
  expect(metrics).toContain(`sendonce_complaint_rate${labels} 0.2\n`);
  expect(metrics).toMatch(/^sendonce_bounce_rate{by="relay",name="main",.*"7d"} 0\.\d/m);
  expect(metrics).toMatch(/^sendonce_reports_total{source="sendgrid",outcome="repeated"} [1-9]/m);
  for (const path of ['/admin', `/admin/accounts/${shop.id}`])
    expect(await page(path)).toMatch(/&lt;b&gt;Shop[^]*>5<[^]*>20%<[^]*>40%<[^]*>20%</);
});
