import { startStack, until } from '../support/index.js';
import { finalCopies, newEmail, reaches, send, times } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';

const CONNECTIONS = 4;

let stack, smtp, worker, a, b;
beforeAll(async () => {
  stack = await startStack({
    env: {
      SMTP_CONNECTIONS: CONNECTIONS,
      LEASE_SECONDS: 2,
      WORKER_PORT: 0,
      ALLOW_PRIVATE_URLS: 'true',
      PRINT_URL: undefined,
    },
  });
  ({ smtp } = stack);
  [worker] = stack.workers;
});
afterAll(() => stack?.stop());
beforeEach(async () => {
  [a, b] = await Promise.all([stack.account(), stack.account()]);
  if (!worker.running) await worker.start();
});
afterEach(() => smtp.reset());

let addresses = 0;
const slowAddress = () => `${addresses++}@slow.test`;
const sendSlow = (account, count, more?) =>
  Promise.all(times(count, () => send(account, { to: slowAddress(), ...more })));
const rowOf = async ({ id }) => (await stack.sql('SELECT * FROM handovers WHERE id = $1', [id]))[0];

/** Stalls mail for the slow domain at this stage, until `release`. */
function stallSlowDomain(stage) {
  const stall = { held: 0, release: undefined };
  const released = new Promise((resolve) => (stall.release = resolve));
  smtp.on(stage, ({ address, to = [address] }) => {
    if (!to[0].endsWith('@slow.test')) return undefined;
    stall.held++;
    return released;
  });
  return stall;
}

async function subscribe(account, receiver, events, count = 1) {
  for (let n = 0; n < count; n++) {
    expect(
      (await account.post('/webhooks', { endpoint: receiver.url, events })).status,
    ).toBeLessThan(300);
  }
}

describe('while the relay stalls', () => {
  const LARGE = { attachments: [{ filename: 'a.bin', content: 'A'.repeat(4_000_000) }] };

  test.each([
    ['RCPT', 'rcpt', CONNECTIONS, {}],
    ['DATA', 'body', CONNECTIONS - 1, {}],
    ['final dot', 'dot', CONNECTIONS - 1, {}],
    ['RCPT of large emails', 'rcpt', 2, LARGE],
    ['final dot of large emails', 'dot', 1, LARGE],
  ])(
    "one account's %s, another's mail goes, and in the end all goes once",
    async (_, stage, held, more) => {
      const stall = stallSlowDomain(stage);
      const slow = await sendSlow(a, 6, more);
      await until(() => stall.held >= held);
      for (let count = 0; count < 3; count++) await reaches(b, await send(b, more), 'sent');
      expect(
        await stack.sql(`SELECT FROM handovers WHERE account_id = $1 AND detail IS NOT NULL`, [
          a.id,
        ]),
      ).toEqual([]);

      stall.release();
      expect(await finalCopies(stack, a, slow)).toEqual(times(6, () => 1));
      for (const email of slow) await reaches(a, email, 'sent');
    },
  );

  test("one account's final dot, and allows fewer connections than are set, another's mail goes", async () => {
    await worker.stop();
    smtp.server.options.maxClients = CONNECTIONS - 1;
    try {
      await worker.start();
      // Mail that is held at RCPT asks for every connection, and so shows the worker the limit.
      const opening = stallSlowDomain('rcpt');
      const slow = await sendSlow(a, 6);
      await until(() => opening.held === CONNECTIONS - 1);
      await until(async () =>
        (await Promise.all(slow.map(rowOf))).some(({ attempt }) => attempt > 1),
      );
      const stall = stallSlowDomain('dot');
      opening.release();
      await until(() => stall.held >= CONNECTIONS - 2);
      for (let count = 0; count < 3; count++) await reaches(b, await send(b), 'sent');
      stall.release();
      expect(await finalCopies(stack, a, slow)).toEqual(times(6, () => 1));
    } finally {
      smtp.server.options.maxClients = undefined;
      await worker.stop();
    }
  });

  test("one domain's RCPT, the same account's mail for another domain goes", async () => {
    const stall = stallSlowDomain('rcpt');
    const slow = await sendSlow(a, 20);
    await until(() => stall.held === CONNECTIONS);
    await reaches(a, await send(a), 'sent');
    stall.release();
    expect(await finalCopies(stack, a, slow)).toEqual(times(20, () => 1));
  });
});

test('forty accounts with one email each share the reading of them', async () => {
  await stack.sql(`INSERT INTO paused_channels (channel) VALUES ('email')`);
  const accounts = await Promise.all(times(40, () => stack.account()));
  const emails = await Promise.all(accounts.map((account) => send(account)));
  const claimed = `SELECT FROM handovers WHERE state = 'claimed' AND id = ANY ($1)`;
  const reading = `SELECT FROM pg_stat_activity
    WHERE wait_event_type = 'Lock' AND datname = current_database() AND query LIKE '%envelopeFrom%'`;
  const locker = await stack.pool.connect();
  try {
    await locker.query('BEGIN; LOCK suppressions');
    await stack.sql('DELETE FROM paused_channels');
    await until(async () => (await stack.sql(claimed, [emails.map(({ id }) => id)])).length === 40);
    await until(async () => (await stack.sql(reading)).length > 0);
    expect(await stack.sql(reading)).toHaveLength(1);
  } finally {
    locker.release(true);
  }
  for (const [at, email] of emails.entries()) await reaches(accounts[at], email, 'sent');
});

test("a locked row that is due its record holds up nobody else's mail", async () => {
  const stall = stallSlowDomain('dot');
  const [locked] = await sendSlow(a, 1);
  await until(() => stall.held === 1);
  const locker = await stack.pool.connect();
  try {
    await locker.query(`BEGIN; SELECT FROM handovers WHERE id = '${locked.id}' FOR UPDATE`);
    stall.release();
    for (const account of [a, b, a]) await reaches(account, await send(account), 'sent');
    expect((await rowOf(locked)).state).toBe('handing_over');
  } finally {
    locker.release(true);
  }
  await reaches(a, locked, 'sent');
});

test("a slow commit of one account's suppressed mail holds up nobody's marks", async () => {
  const holder = await stack.pool.connect();
  await holder.query(`
    SELECT pg_advisory_lock(1);
    CREATE FUNCTION wait_for_test() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      WHILE NOT pg_try_advisory_xact_lock_shared(1) LOOP PERFORM pg_sleep(0.02); END LOOP;
      RETURN NEW; END $$`);
  await holder.query(`CREATE TRIGGER slow BEFORE UPDATE ON handovers FOR EACH ROW
    WHEN (NEW.detail LIKE '%suppressed%') EXECUTE FUNCTION wait_for_test()`);
  try {
    await a.post('/suppressions', { email: 'gone@example.test' });
    const suppressed = await send(a, { to: 'gone@example.test' });
    const slowCommits = () =>
      stack.sql(
        `SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`,
      );
    const [slow] = await until(async () => {
      const rows = await slowCommits();
      return rows.length > 0 && rows;
    });
    const email = await send(b);
    await until(async () => (await rowOf(email)).state === 'sent');
    expect((await rowOf(suppressed)).state).toBe('claimed');
    await until(async () => (await slowCommits()).some(({ pid }) => pid === slow.pid));
  } finally {
    await holder.query('SELECT pg_advisory_unlock(1)');
    await holder.query('DROP FUNCTION wait_for_test CASCADE');
    holder.release(true);
  }
});

describe('webhooks', () => {
  test('25 endpoints that never answer hold a bounded number of requests', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const [stuck, healthy] = [await startReceiver(stack, () => held), await startReceiver(stack)];
    await subscribe(a, stuck, ['email.sent'], 25);
    await subscribe(b, healthy, ['email.sent']);
    await a.post(
      '/emails/batch',
      times(40, () => newEmail()),
    );
    await until(() => stuck.requests.length >= 100);
    await send(b);
    await until(() => healthy.requests.length === 1);
    expect(stuck.requests.length).toBeLessThanOrEqual(260);
    release([200]);
    await until(
      () => new Set(stuck.requests.map(({ headers }) => headers['svix-id'])).size === 1000,
    );
  });

  test('a wide batch is stored once for 25 endpoints, and others do not wait for its fan-out', async () => {
    const [many, one] = [await startReceiver(stack), await startReceiver(stack)];
    await subscribe(a, many, ['email.scheduled'], 25);
    await subscribe(b, one, ['email.sent']);
    const list = (field) => times(50, (n) => `${field}${n}@example.test`);
    const tags = times(75, (n) => ({ name: `${n}`.padEnd(256, 'n'), value: 'v'.repeat(256) }));
    const email = newEmail({
      to: list('to'),
      cc: list('cc'),
      bcc: list('bcc'),
      tags,
      scheduled_at: 'in 1 day',
    });
    expect(
      (
        await a.post(
          '/emails/batch',
          times(100, () => email),
        )
      ).status,
    ).toBe(200);

    const { event } = await until(() => many.requests[0]);
    expect([Object.keys(event.data.tags).length, event.data.to.length]).toEqual([75, 1]);
    // More than one commit may copy, so it too goes through a bundle.
    await send(b, { to: list('b'), tags });
    await until(() => one.requests.length === 50);
    const [stored] = await stack.sql(
      `SELECT count(*), sum(length(payload)) AS bytes, count(subscribers) AS waiting,
         (SELECT count(payload) FROM webhook_events JOIN handovers USING (id) WHERE account_id = $1) AS copies
       FROM webhook_bundles WHERE account_id = $1`,
      [a.id],
    );
    await stack.sql(`
      DELETE FROM webhook_bundles WHERE subscribers IS NOT NULL;
      UPDATE webhooks SET status = 'disabled';
      UPDATE handovers SET state = 'canceled' WHERE channel = 'webhook' AND state = 'queued'`);
    expect([Number(stored.count), Number(stored.copies)]).toEqual([100, 0]);
    expect(Number(stored.bytes)).toBeLessThan(6_000_000);
    expect(Number(stored.waiting)).toBeGreaterThan(0);
  });
});

describe('after crashes', () => {
  const SLOW = 240_000;

  test(
    'an email that kills its worker is set aside, and its neighbours are sent',
    async () => {
      const receiver = await startReceiver(stack);
      await subscribe(a, receiver, ['email.failed']);
      await worker.stop();
      const poison = await send(a, { to: 'poison@example.test' });
      const neighbours = [await send(a), await send(a), await send(b)];
      let crashes = 0;
      let restarted;
      smtp.on('rcpt', async ({ address }) => {
        if (address === poison.to) {
          crashes++;
          restarted = worker.kill().then(() => worker.start());
        } else if (crashes >= 3) return undefined;
        // The neighbours go down with it three times, and so come under the same suspicion.
        return new Promise(() => undefined);
      });
      await worker.start();

      await until(async () => (await rowOf(poison)).state === 'failed', {
        timeout: SLOW,
        interval: 200,
      });
      await restarted;
      expect(crashes).toBe(6);
      const shown = await reaches(a, poison, 'failed');
      expect(shown.recipients[0].reply).toMatch(/^Set aside/);
      expect((await rowOf(poison)).history).toMatchObject([{ detail: shown.recipients[0].reply }]);
      expect((await until(() => receiver.requests[0])).event.data).toMatchObject({
        email_id: poison.id,
        failed: { reason: shown.recipients[0].reply },
      });
      const authorization = `Basic ${btoa(`admin:${stack.adminPassword}`)}`;
      const metrics = await fetch(`${worker.url}/metrics`, { headers: { authorization } });
      expect(await metrics.text()).toContain('sendonce_set_aside_total{channel="email"} 1');
      await reaches(b, neighbours[2], 'sent');
      expect(await finalCopies(stack, a, neighbours)).toEqual([1, 1, 1]);

      smtp.reset();
      await a.post(`/emails/${poison.id}/retry`, { attempt: shown.attempt });
      await reaches(a, poison, 'sent');
    },
    SLOW,
  );

  test(
    'an email that only lives through them is never set aside',
    async () => {
      const stall = stallSlowDomain('rcpt');
      await worker.stop();
      const [email] = await sendSlow(a, 1);
      // One more lapse would set it aside, had this worker not outlived its start.
      await stack.sql('UPDATE handovers SET lapses = 5 WHERE id = $1', [email.id]);
      await worker.start();
      for (let kills = 1; kills <= 4; kills++) {
        await until(async () => stall.held === kills && (await rowOf(email)).lapses < 3);
        await worker.kill();
        await worker.start();
      }
      stall.release();
      await reaches(a, email, 'sent');
      expect(smtp.to(email.to)).toHaveLength(1);
    },
    SLOW,
  );
});
