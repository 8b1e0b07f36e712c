import { createTransport } from 'nodemailer';
import { startStack, until } from '../support/index.js';
import { finalCopies, newAddress, newEmail, reaches, send, times } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';
import { startSmtpSink } from '../support/smtp-sink.js';

// Each test's account is limited to the relays that it needs, so that one pair of workers serves all.
const OPTIONS = {
  main: '',
  spare: '',
  freezing: '',
  learning: '',
  paced: '&rate=20',
  daily: '&daily=10',
  shared: '&daily=30',
  ses: '&provider=ses',
  single: '&connections=1',
};
const relays = {};
let stack, smtp, account;

beforeAll(async () => {
  for (const name of Object.keys(OPTIONS))
    relays[name] = await startSmtpSink({ hideSMTPUTF8: name === 'main' });
  const urls = Object.entries(OPTIONS).map(
    ([name, more]) => `${relays[name].url}?name=${name}${more}`,
  );
  const env = {
    SMTP_URL: urls.join(' '),
    SMTP_CONNECTIONS: 5,
    LEASE_SECONDS: 2,
    PRINT_URL: undefined,
  };
  stack = await startStack({ workers: 2, env: { ...env, ALLOW_PRIVATE_URLS: 1 } });
  for (const relay of Object.values<any>(relays)) stack.defer(() => relay.stop());
  smtp = relays.main;
});
afterAll(() => stack?.stop());
beforeEach(async () => {
  account = await accountOn('main');
});
afterEach(() => Object.values<any>(relays).forEach((relay) => relay.reset()));

async function accountOn(...names) {
  const made = await stack.account();
  await stack.sql('UPDATE accounts SET relays = $2 WHERE id = $1', [made.id, names]);
  return made;
}

async function sendBatch(count, more = () => ({}), from = account) {
  const emails = times(count, (index) => newEmail(more(index)));
  const { body } = await from.post('/emails/batch', emails);
  return emails.map((email, index) => ({ ...email, ...body.data[index] }));
}

async function copies(emails, from = account) {
  await finalCopies(stack, from, []);
  const at = (address) => Object.values<any>(relays).flatMap((relay) => relay.to(address)).length;
  return emails.flatMap(({ to }) => to).map(at);
}
const once = (count) => times(count, () => 1);
const statusesOf = ({ recipients }) => recipients.map(({ status }) => status);
const eventsOf = async () =>
  (await account.get('/emails?limit=100')).body.data.map(({ last_event }) => last_event);
const allReach = (event) => until(async () => (await eventsOf()).every((one) => one === event));
const rowOf = async ({ id }) => (await stack.sql('SELECT * FROM handovers WHERE id = $1', [id]))[0];
const suppressions = async () => (await account.get('/suppressions')).body.data;

async function gauge(name, labels = 'channel="email"') {
  const headers = { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` };
  const { text } = await stack.anonymous.get('/metrics', { headers });
  return Number(new RegExp(`^sendonce_${name}\\{${labels}\\} (.*)`, 'm').exec(text)?.[1]);
}
const showsTrouble = (relay, value = 1) =>
  until(async () => (await gauge('relay_trouble', `relay="${relay}"`)) === value, {
    interval: 200,
  });

async function listen(...events) {
  const receiver = await startReceiver(stack);
  await account.post('/webhooks', { endpoint: receiver.url, events });
  return receiver;
}

describe('a refusal of all mail', () => {
  test.each([
    ['dot', '554 Message rejected: Sending paused for this account'],
    ['dot', '550 5.4.5 Daily user sending limit exceeded'],
    ['rcpt', '554 5.7.1 Relay access denied'],
    ['rcpt', '550 5.1.1 shop@example.test has sent to too many recipients this hour'],
    ['dot', '554 5.0.0 Konto vorübergehend gesperrt, Vorgang {n}'],
    ['rcpt', '550 送信は一時停止されています ({n})'],
    ['rcpt', '550 5.1.1 <{to}>: Recipient address rejected: Sendelimit erreicht'],
    ['dot', '554 5.7.1 Spam detected'],
    ['mail', '550 Compte bloqué'],
  ])('at %s, "%s": nothing fails, and all goes once it ends', async (stage, reply) => {
    const receiver = await listen('email.failed', 'email.bounced');
    smtp.on(stage, ({ count, address }) =>
      reply.replace('{n}', `a${count}`).replace('{to}', address),
    );
    const emails = await sendBatch(30);
    await until(
      async () => (await eventsOf()).filter((event) => event === 'delivery_delayed').length > 25,
    );
    smtp.reset();
    expect(await copies(emails)).toEqual(once(30));
    expect([receiver.requests, await suppressions()]).toEqual([[], []]);
  });

  test.each([
    ['dot', '454 Throttling failure: Daily message quota exceeded'],
    ['mail', '421 4.3.2 Service not available'],
  ])('at %s, "%s" shows as trouble, with the true backlog and age', async (stage, reply) => {
    smtp.on(stage, reply);
    const before = smtp.seen[stage];
    const emails = await sendBatch(100);
    const sentAt = Date.now();
    await allReach('delivery_delayed');
    await showsTrouble('main');
    expect(await gauge('carrier_trouble')).toBe(1);
    await until(async () => (await gauge('backlog')) === 100);
    expect(((Date.now() - sentAt) / 1000) * 0.95).toBeLessThan(await gauge('oldest_due_seconds'));
    expect(smtp.seen[stage] - before).toBeLessThan(100);
    expect((await rowOf(emails[0])).progress.deferrals).toBeUndefined();

    smtp.reset();
    expect(await copies(emails)).toEqual(once(100));
    await showsTrouble('main', 0);
  });

  test('emails that failed before it was known go again, unless the client has sent them again', async () => {
    smtp.on('rcpt', '550 5.1.1 Demasiados envíos');
    const first = await sendBatch(2);
    await allReach('bounced');
    expect(await suppressions()).toHaveLength(2);
    await account.delete(`/suppressions/${first[0].to}`);
    await send(account, { to: first[0].to });
    await reaches(account, first[1], 'delivery_delayed');
    smtp.reset();
    expect(await copies(first)).toEqual([1, 1]);
    expect([await eventsOf(), await suppressions()]).toEqual([['sent', 'sent', 'bounced'], []]);
  });

  test('over SMTP too, only a message that says the same counts as sent again', async () => {
    const api = await stack.addApi({ SMTP_INGRESS_PORT: '0' });
    const { port } = await until(() => api.logs.find(({ msg }) => msg === 'smtp ready'));
    const auth = { user: 'any', pass: account.apiKey };
    const client = createTransport({ host: '127.0.0.1', port, auth });
    const attachments = [{ filename: 'invoice.txt', content: '25 EUR' }];
    const [same, other] = times(2, () => newEmail({ html: '<p>It has shipped.</p>', attachments }));
    smtp.on('rcpt', '550 5.1.1 Trop de courrier');
    await Promise.all([same, other].map((email) => client.sendMail({ ...email })));
    await allReach('bounced');
    // Listing them takes the stored message apart, which must not make it differ from its repeat.
    for (const { id } of (await account.get('/emails')).body.data)
      expect((await account.get(`/emails/${id}/attachments`)).body.data).toHaveLength(1);
    await client.sendMail({ ...same });
    await client.sendMail({ ...other, text: 'It has arrived.' });
    await until(async () => (await eventsOf()).slice(0, 2).join() === 'suppressed,suppressed');

    await send(account);
    await until(async () => (await eventsOf()).slice(3).includes('delivery_delayed'));
    smtp.reset();
    expect(await copies([same, other])).toEqual([0, 1]);
    await api.stop();
  });

  test('a bad email still fails when it gets the words of an outage that has just ended', async () => {
    const reply = '554 Ej levererat';
    smtp.on('dot', reply);
    await sendBatch(3);
    await allReach('delivery_delayed');
    smtp.on('dot', ({ raw }) => (raw.includes('Bad') ? reply : undefined));
    await allReach('sent');
    const bad = await send(account, { subject: 'Bad' });
    await until(async () => {
      await stack.sql(
        'UPDATE handovers SET due_at = first_due_at WHERE id = $1 AND due_at > first_due_at',
        [bad.id],
      );
      return (await rowOf(bad)).state === 'failed';
    });
    // Five when both workers know that the outage is over, which the second learns a moment later.
    const { attempt } = await rowOf(bad);
    expect(attempt).toBeGreaterThanOrEqual(5);
    expect(attempt).toBeLessThan(10);
  });

  test('a quota that frees one place wakes a few emails, not the whole backlog', async () => {
    const reply = '550 5.4.5 Daily user sending limit exceeded';
    smtp.on('dot', reply);
    const emails = [];
    for (let batch = 0; batch < 10; batch++) emails.push(...(await sendBatch(100)));
    const count = async (where) =>
      (
        await stack.sql(`SELECT count(*) FROM handovers WHERE account_id = $1 AND ${where}`, [
          account.id,
        ])
      )[0].count;
    await until(async () => (await count('attempt = 0')) === 0);
    let places = 1;
    smtp.on('dot', () => (places-- > 0 ? undefined : reply));
    await until(async () => places < -2 && (await count('blocked')) === 999);
    expect(await count('attempt = 1')).toBeGreaterThan(200);
    smtp.reset();
    expect(await copies(emails)).toEqual(once(1000));
  });
});

describe('a refusal of some mail', () => {
  test.each(['550 5.1.1 User unknown', '550 Tällaista postilaatikkoa ei ole'])(
    'a run of dead mailboxes bounces: "%s"',
    async (reply) => {
      smtp.on('rcpt', ({ address }) => (address.startsWith('dead') ? reply : undefined));
      const before = smtp.messages.length;
      await sendBatch(20, () => ({ to: `dead-${newAddress()}` }));
      await allReach('bounced');
      expect(smtp.messages).toHaveLength(before);
    },
  );

  test.each([
    ['rcpt', '550 Unrouteable address'],
    ['rcpt', '451 Temporary local problem'],
    ['dot', '554 Transaction failed: Nested group'],
  ])('good mail passes a run of bad mail that gets, at %s, "%s"', async (stage, reply) => {
    smtp.on(stage, ({ address, to }) =>
      (address ?? to[0]).endsWith('@bad.test') ? reply : undefined,
    );
    const emails = await sendBatch(50, (index) => (index < 40 ? { to: `${index}@bad.test` } : {}));
    await until(() => emails.slice(40).every(({ to }) => smtp.to(to).length === 1));
    for (const { id } of emails) await account.post(`/emails/${id}/cancel`);
  });

  test('bad messages that came in a row fail once good mail shows the relay to be well', async () => {
    smtp.on('dot', ({ raw }) => (raw.includes('Bad') ? '554 Viesti hylätty' : undefined));
    const bad = await sendBatch(3, (index) => ({ subject: `Bad ${index}` }));
    await allReach('delivery_delayed');
    await reaches(account, await send(account), 'sent');
    for (const email of bad) await reaches(account, email, 'failed');
  });

  test.each(['554 Message rejected: Email address is not verified', '554 Lähettäjä estetty'])(
    'a refused sender waits, and stops nobody else: "%s"',
    async (reply) => {
      const from = 'blocked@example.test';
      smtp.on('dot', (message) => (message.from === from ? reply : undefined));
      const held = await sendBatch(10, () => ({ from }));
      await allReach('delivery_delayed');
      const other = await accountOn('main');
      expect(await copies(await sendBatch(20, undefined, other), other)).toEqual(once(20));
      await reaches(account, await send(account), 'sent');
      await showsTrouble('main', 0);
      smtp.reset();
      expect(await copies(held)).toEqual(once(10));
    },
  );
});

describe('too many recipients', () => {
  const refuseAfter50 = (reply) =>
    smtp.on('rcpt', ({ session }) => (session.envelope.rcptTo.length >= 50 ? reply : undefined));
  const refuseAtDot = (reply) => smtp.on('dot', ({ to }) => (to.length > 50 ? reply : undefined));
  const to120 = () => ({
    to: times(50, newAddress),
    cc: times(50, newAddress),
    bcc: times(20, newAddress),
  });

  test.each([
    ['552 5.5.3 Too many recipients', refuseAfter50],
    ['550 Liikaa vastaanottajia', refuseAfter50],
    ['554 Transaction failed: Recipient count exceeds 50', refuseAtDot],
    ['554 Liikaa vastaanottajia', refuseAtDot],
  ])('"%s": the rest go in further transactions', async (reply, script) => {
    script(reply);
    const before = smtp.messages.length;
    const { id, to, cc, bcc } = await send(account, to120());
    expect(await copies([{ to: [...to, ...cc, ...bcc] }])).toEqual(once(120));
    expect(smtp.messages.slice(before).map((message) => message.to.length)).toEqual([50, 50, 20]);
    expect((await rowOf({ id })).progress.deferrals).toBeUndefined();
  });

  test("a provider's limit is kept unasked, and each transaction has its own fate", async () => {
    account = await accountOn('ses');
    relays.ses.on('dot', ({ count }) => (count === 2 ? 'drop' : `250 Ok 0100018b-000${count}`));
    const email = await send(account, to120());
    await finalCopies(stack, account, []);
    const { recipients } = await reaches(account, email, 'unknown');
    expect(relays.ses.messages.map(({ to }) => to.length)).toEqual([50, 50, 20]);
    expect([0, 50, 100].map((index) => recipients[index])).toMatchObject([
      { status: 'sent', relay: 'ses', relay_message_id: '0100018b-0001' },
      { status: 'unknown', relay: 'ses' },
      { status: 'sent', relay: 'ses', relay_message_id: '0100018b-0003' },
    ]);
  });
});

describe('pacing', () => {
  /** Refuses a MAIL that is over `limit` in the last second, and counts how often. */
  function throttle(relay, limit, reply) {
    const taken = [];
    const refusals = { count: 0 };
    relay.on('mail', () => {
      if (Date.now() - (taken.at(-limit) ?? 0) >= 1000) return void taken.push(Date.now());
      refusals.count++;
      return reply;
    });
    return refusals;
  }

  test('`rate` holds over both workers', async () => {
    account = await accountOn('paced');
    const startedAt = Date.now();
    expect(await copies(await sendBatch(50))).toEqual(once(50));
    for (const [index, { at }] of relays.paced.messages.entries()) {
      expect(at - startedAt).toBeGreaterThanOrEqual(index * 50);
    }
  });

  test('without it, throttling teaches the pace, and nobody is told of a delay', async () => {
    account = await accountOn('learning');
    const receiver = await listen('email.delivery_delayed');
    const refusals = throttle(
      relays.learning,
      25,
      '454 Throttling failure: Maximum sending rate exceeded',
    );
    expect(await copies([...(await sendBatch(75)), ...(await sendBatch(75))])).toEqual(once(150));
    expect(refusals.count).toBeLessThan(60);
    expect(receiver.requests).toEqual([]);
  });

  test("one account's throttling does not slow another", async () => {
    const other = await accountOn('main');
    const from = 'limited@example.test';
    let lastAt = 0;
    smtp.on('mail', ({ address }) => {
      if (address !== from) return undefined;
      return Date.now() - lastAt < 500
        ? '450 4.7.1 Sender rate limit exceeded'
        : void (lastAt = Date.now());
    });
    const limited = await sendBatch(40, () => ({ from }));
    const arrived = () => limited.filter(({ to }) => smtp.to(to).length > 0).length;
    await until(() => arrived() > 1);
    expect(await copies(await sendBatch(100, undefined, other), other)).toEqual(once(100));
    expect(arrived()).toBeLessThan(20);
    for (const { id } of limited) await account.post(`/emails/${id}/cancel`);
  });

  test('`daily` is exact over both workers, and frees as the day moves on', async () => {
    account = await accountOn('daily');
    relays.daily.once('rcpt', '451 4.2.0 Busy');
    const emails = [...(await sendBatch(8)), ...(await sendBatch(8))];
    await until(() => relays.daily.messages.length === 10);
    await showsTrouble('daily');
    expect(relays.daily.messages).toHaveLength(10);
    await stack.sql(
      `UPDATE relay_usage SET by_period = (SELECT jsonb_object_agg(key::bigint - 145, value::integer) FROM jsonb_each_text(by_period))`,
    );
    expect(await copies(emails)).toEqual(once(16));
  });

  test('one account leaves a tenth of `daily` for another that uses the relay', async () => {
    const [heavy, light] = [await accountOn('shared'), await accountOn('shared')];
    expect(await copies(await sendBatch(1, undefined, light), light)).toEqual(once(1));
    const backlog = await sendBatch(60, undefined, heavy);
    const kept = `SELECT FROM handovers WHERE account_id = $1 AND history::text LIKE '%kept for other accounts%'`;
    await until(async () => (await stack.sql(kept, [heavy.id])).length === 33);
    await until(() => relays.shared.messages.length === 28);
    expect(await copies(await sendBatch(2, undefined, light), light)).toEqual(once(2));
    expect(relays.shared.messages).toHaveLength(30);
    for (const { id } of backlog) await heavy.post(`/emails/${id}/cancel`);
  });
});

describe('several relays', () => {
  beforeEach(async () => {
    account = await accountOn('main', 'spare');
  });
  const relayOf = async (email) => (await reaches(account, email, 'sent')).recipients[0].relay;

  test.each([
    ['refuses', () => smtp.on('dot', '554 Kontot är spärrat'), () => smtp.reset()],
    ['is down', () => smtp.stop(), () => smtp.start()],
  ])('mail moves while the first %s, and returns', async (_, harm, heal) => {
    await harm();
    const emails = await sendBatch(30);
    expect(await copies(emails).finally(heal)).toEqual(once(30));
    expect(await relayOf(emails[0])).toBe('spare');
    await until(async () => (await relayOf(await send(account))) === 'main', { interval: 200 });
  });

  test('a freeze shows as trouble, and moves only the mail that is known not to have gone', async () => {
    // A relay of its own, as a worker may still be keeping away from one that was just down.
    account = await accountOn('freezing', 'spare');
    const release = relays.freezing.stall('dot');
    const emails = await sendBatch(30);
    const sentAt = Date.now();
    const stuck = () => emails.filter(({ to }) => relays.freezing.to(to).length > 0);
    await until(() => stuck().length > 0);
    await showsTrouble('freezing');
    await until(
      () =>
        emails.filter(({ to }) => relays.spare.to(to).length > 0).length + stuck().length === 30,
    );
    expect(((Date.now() - sentAt) / 1000) * 0.95).toBeLessThan(await gauge('oldest_due_seconds'));
    expect(stuck().length).toBeLessThanOrEqual(10);
    release();
    expect(await copies(emails)).toEqual(once(30));
    expect(await eventsOf()).toEqual(times(30, () => 'sent'));
  });

  test('an email that one relay cannot carry goes by another, and waits for it', async () => {
    relays.spare.on('mail', '554 Sending paused');
    const email = await send(account, { to: 'jürgen@example.test' });
    await reaches(account, email, 'delivery_delayed');
    relays.spare.reset();
    expect(await relayOf(email)).toBe('spare');
  });

  test('a lone refusal in unknown words is final only when every relay has given it', async () => {
    smtp.on('dot', '554 Nej tack');
    expect(await relayOf(await send(account))).toBe('spare');
    relays.spare.on('mail', '550 Avsändaren spärrad');
    const { recipients, attempt } = await reaches(account, await send(account), 'failed');
    expect([recipients[0].reply, attempt]).toEqual(['550 Avsändaren spärrad', 3]);
  });

  test("large emails that are stuck at one relay hold up no other relay's", async () => {
    account = await accountOn('main');
    const large = { text: 'A line of text.\n'.repeat(140_000) };
    const before = smtp.seen.dot;
    const release = smtp.stall('dot');
    for (let count = 0; count < 4; count++) await send(account, large);
    await until(() => smtp.seen.dot > before);
    const other = await accountOn('spare');
    await reaches(other, await send(other, large), 'sent').finally(release);
    await allReach('sent');
  });

  test('after a stall, new senders keep away from that relay until it answers again', async () => {
    smtp.stall('rcpt');
    expect(await relayOf(await send(account))).toBe('spare');
    const before = smtp.seen.rcpt;
    for (const email of await sendBatch(20, (index) => ({ from: `${index}@example.test` }))) {
      expect(await relayOf(email)).toBe('spare');
    }
    // The other worker finds out for itself, over its five connections, and each may then probe.
    expect(smtp.seen.rcpt - before).toBeLessThan(10);
    smtp.reset();
    await until(async () => (await relayOf(await send(account))) === 'main', { interval: 200 });
  });

  test('an account uses its own relays alone, in its own order', async () => {
    account = await accountOn('spare', 'main');
    expect(await relayOf(await send(account))).toBe('spare');
    account = await accountOn('gone');
    const { recipients } = await reaches(account, await send(account), 'delivery_delayed');
    expect(recipients[0].reply).toMatch(/none of this account's relays \(gone\)/);
    await account.post(`/emails/${(await account.get('/emails')).body.data[0].id}/cancel`);
  });
});

test('days of pause use up no retries', async () => {
  smtp.on('rcpt', '451 4.2.0 Busy');
  const email = await send(account);
  await reaches(account, email, 'delivery_delayed');
  await stack.sql(
    `UPDATE handovers SET due_at = now() - interval '5 days', first_due_at = now() - interval '5 days',
       progress = progress || '{"firstDeferredAt": 1}' WHERE id = $1`,
    [email.id],
  );
  await until(async () => (await rowOf(email)).progress.deferrals > 1);
  smtp.reset();
  await reaches(account, email, 'sent');
});

describe('a recipient who is unknown', () => {
  async function sendHalfUnknown() {
    const to = times(2, newAddress);
    smtp.on('rcpt', ({ address }) => (address === to[0] ? '451 4.2.0 Busy' : undefined));
    smtp.once('dot', 'drop');
    const email = await send(account, { to });
    const shown = await reaches(account, email, 'unknown');
    expect(statusesOf(shown)).toEqual(['deferred', 'unknown']);
    return { ...email, attempt: shown.attempt };
  }
  const resolve = async ({ id, attempt }, action) =>
    (await account.post(`/emails/${id}/resolve`, { action, attempt })).body.resolved;

  test('does not hold up one who was deferred', async () => {
    const before = await gauge('unknown');
    const email = await sendHalfUnknown();
    expect(await gauge('unknown')).toBe(before + 1);
    smtp.reset();
    expect(await copies([email])).toEqual([1, 1]);
    expect(statusesOf(await reaches(account, email, 'unknown'))).toEqual(['sent', 'unknown']);
    expect([await resolve(email, 'resend'), await resolve(email, 'resend')]).toEqual([true, false]);
    expect(await copies([email])).toEqual([1, 2]);
  });

  test('stays unknown when the rest is canceled', async () => {
    const email = await sendHalfUnknown();
    await account.post(`/emails/${email.id}/cancel`);
    expect(statusesOf(await reaches(account, email, 'unknown'))).toEqual(['canceled', 'unknown']);
    expect(await resolve(email, 'mark_sent')).toBe(true);
    expect(await copies([email])).toEqual([0, 1]);
  });
});

describe('retry', () => {
  const retry = ({ id }, attempt, by = account) => by.post(`/emails/${id}/retry`, { attempt });

  test('goes once, and only to those who are known not to have it', async () => {
    const to = times(2, newAddress);
    smtp.once('rcpt', '552 5.2.2 Mailbox full');
    const email = await send(account, { to });
    const { attempt } = await reaches(account, email, 'sent');
    expect((await retry(email, attempt + 1)).body.retried).toBe(false);
    expect((await retry(email, attempt, await stack.account())).status).toBe(404);
    const answers = await Promise.all(times(10, () => retry(email, attempt)));
    expect(answers.filter(({ body }) => body.retried)).toHaveLength(1);
    expect(await copies([email])).toEqual([1, 1]);
    expect((await retry(email, attempt + 1)).body.retried).toBe(false);
  });

  test('is refused for an email that has expired or lost its content', async () => {
    smtp.on('dot', '552 5.3.4 Message too big');
    const [late, emptied] = await sendBatch(2);
    await allReach('failed');
    await stack.sql('UPDATE handovers SET expires_at = now() WHERE id = $1', [late.id]);
    await stack.sql('UPDATE emails SET content_removed_at = now() WHERE id = $1', [emptied.id]);
    expect([(await retry(late, 1)).status, (await retry(emptied, 1)).status]).toEqual([422, 410]);
  });

  test("is what Bull Board's Retry does to a failed job", async () => {
    smtp.once('dot', '552 5.3.4 Message too big');
    const email = await send(account);
    const headers = { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` };
    const board = `${stack.url}/admin/queues/api/queues`;
    const job = await until(async () => {
      const { queues } = await (
        await fetch(`${board}?activeQueue=email&status=failed`, { headers })
      ).json();
      return queues[0].jobs.find(({ data }) => data.ids.includes(email.id));
    });
    await fetch(`${board}/email/${job.id}/retry`, { method: 'PUT', headers });
    await reaches(account, email, 'sent');
    expect(await copies([email])).toEqual([1]);
  });
});

test('a password reset behind 500 newsletters leaves next', async () => {
  await stack.workers[1].stop();
  account = await accountOn('single');
  const release = relays.single.stall('dot');
  for (let batch = 0; batch < 5; batch++) await sendBatch(100);
  const reset = await send(account);
  await until(async () => (await rowOf(reset)).state === 'claimed');
  // The claim commits just before the worker loads the email and puts it in line.
  const other = await accountOn('main');
  await reaches(other, await send(other), 'sent');
  release();
  await until(() => relays.single.messages.length > 2);
  expect(relays.single.messages[1].to).toEqual([reset.to]);
});
