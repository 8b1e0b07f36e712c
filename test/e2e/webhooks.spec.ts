import { deleteOldEvents } from '../../libs/webhooks/sql/delete-old-events.js';
import { startStack, until } from '../support/index.js';
import { startReceiver } from '../support/receiver.js';
import { dataOf, errorOf, sdkAccount } from '../support/sdk.js';

let stack;
beforeAll(async () => (stack = await startStack({ env: { ALLOW_PRIVATE_URLS: 'true' } })));
afterAll(() => stack?.stop());
afterEach(() => stack.smtp.reset());

const EMAIL_EVENTS = [
  'scheduled',
  'sent',
  'delivery_delayed',
  'bounced',
  'failed',
  'suppressed',
  'unknown',
].map((name) => `email.${name}`);
const EMAIL = {
  from: 'Shop <shop@example.test>',
  to: 'ann@example.test',
  subject: 'Hi',
  text: 'Hello',
};

async function subscribe(events = ['suppression.added'], answer?, account?) {
  const { resend } = (account ??= await sdkAccount(stack));
  const receiver = await startReceiver(stack, answer);
  const { id, signing_secret } = await dataOf(
    resend.webhooks.create({ endpoint: receiver.url, events }),
  );
  return { account, resend, receiver, webhookId: id, secret: signing_secret };
}

/** Causes one event, and gives what names it. */
async function cause({ resend, webhookId }, email = 'ann@example.test') {
  await dataOf(resend.suppressions.add({ email }));
  const { data } = await dataOf(resend.webhooks.events.list({ webhookId }));
  return { webhookId, eventId: data[0].id };
}

const reaches = (resend, event, status) =>
  until(async () => (await dataOf(resend.webhooks.events.get(event))).status === status);
const attemptsOf = async (resend, event) =>
  (await dataOf(resend.webhooks.events.attempts.list(event))).data;
const verify = (resend, { body, headers }, webhookSecret, prefix = 'svix') =>
  resend.webhooks.verify({
    payload: body,
    webhookSecret,
    headers: {
      id: headers[`${prefix}-id`],
      timestamp: headers[`${prefix}-timestamp`],
      signature: headers[`${prefix}-signature`],
    },
  });

/** Waits for the nth failure to be recorded, brings the retry forward, and says how far off it was. */
async function hurry({ eventId }, failures) {
  const [{ seconds }] = await until(async () => {
    const rows = await stack.sql(
      `SELECT extract(epoch FROM due_at - updated_at)::float8 AS seconds FROM handovers
       WHERE id = $1 AND state = 'queued' AND progress->>'failures' = $2`,
      [eventId, failures],
    );
    return rows.length > 0 && rows;
  });
  await stack.sql(`UPDATE handovers SET due_at = now() - interval '1 s' WHERE id = $1`, [eventId]);
  return seconds;
}

describe('endpoints', () => {
  test('are created, listed, changed and removed', async () => {
    const { resend, receiver, webhookId: id, secret } = await subscribe();
    const second = await dataOf(
      resend.webhooks.create({ endpoint: receiver.url, events: ['email.sent', 'email.opened'] }),
    );
    expect(second.warning).toBe('Not supported, and never sent: email.opened');

    expect(await dataOf(resend.webhooks.list({ limit: 1 }))).toMatchObject({
      has_more: true,
      data: [{ id: second.id }],
    });
    expect(await dataOf(resend.webhooks.list({ after: second.id }))).toMatchObject({
      has_more: false,
      data: [{ id }],
    });
    const changes = { endpoint: `${receiver.url}/2`, events: ['email.failed'], status: 'disabled' };
    expect(await dataOf(resend.webhooks.update(id, changes))).toEqual({ object: 'webhook', id });
    expect(await dataOf(resend.webhooks.get(id))).toEqual({
      object: 'webhook',
      id,
      ...changes,
      signing_secret: secret,
      created_at: expect.any(String),
    });

    expect(await dataOf(resend.webhooks.remove(id))).toEqual({
      object: 'webhook',
      id,
      deleted: true,
    });
    expect(await errorOf(resend.webhooks.update(id, { status: 'enabled' }))).toMatchObject({
      statusCode: 404,
    });
    expect((await dataOf(resend.webhooks.list())).data).toHaveLength(1);
  });

  test.each([
    [{ endpoint: 'ftp://example.test' }, 'endpoint'],
    [{ endpoint: undefined }, 'endpoint'],
    [{ events: [] }, 'events'],
    [{ events: ['email.sent', 'email.snet'] }, 'events[1]'],
    [{ events: 'email.sent' }, 'events'],
  ])('with %j are refused', async (fault, field) => {
    const { resend } = await sdkAccount(stack);
    const call = resend.webhooks.create({ endpoint: stack.url, events: ['email.sent'], ...fault });
    expect(await errorOf(call)).toMatchObject({
      statusCode: 422,
      message: expect.stringContaining(field),
    });
    expect((await dataOf(resend.webhooks.list())).data).toEqual([]);
  });

  test('are out of reach of another account, as are their events', async () => {
    const owner = await subscribe();
    const event = await cause(owner);
    const other = await subscribe();
    const { webhooks } = other.resend;
    const id = owner.webhookId;
    for (const call of [
      webhooks.get(id),
      webhooks.update(id, { status: 'disabled' }),
      webhooks.rotateSigningSecret(id),
      webhooks.remove(id),
      webhooks.events.list(event),
      ...[event, { ...event, webhookId: other.webhookId }].flatMap((each) => [
        webhooks.events.get(each),
        webhooks.events.replay(each),
        webhooks.events.attempts.list(each),
      ]),
    ]) {
      expect(await errorOf(call)).toMatchObject({ statusCode: 404, name: 'not_found' });
    }
    expect((await dataOf(webhooks.events.list({ webhookId: other.webhookId }))).data).toEqual([]);
    expect(await dataOf(owner.resend.webhooks.get(id))).toMatchObject({
      status: 'enabled',
      signing_secret: owner.secret,
    });
  });
});

describe('delivery', () => {
  test('is signed under both sets of headers, and with the old secret for a day after a rotation', async () => {
    const hook = await subscribe();
    const { resend, receiver, webhookId, secret } = hook;
    const { eventId } = await cause(hook, 'zoë@example.test');
    const first = await until(() => receiver.requests[0]);
    expect(first.headers['svix-id']).toBe(eventId);
    for (const prefix of ['svix', 'webhook']) {
      expect(verify(resend, first, secret, prefix)).toMatchObject({
        type: 'suppression.added',
        data: { email: 'zoë@example.test' },
      });
    }

    const { signing_secret: newSecret } = await dataOf(
      resend.webhooks.rotateSigningSecret(webhookId),
    );
    expect(() => verify(resend, first, newSecret)).toThrow();
    await cause(hook, 'bob@example.test');
    const second = await until(() => receiver.requests[1]);
    expect(verify(resend, second, secret)).toEqual(verify(resend, second, newSecret));

    await stack.sql(`UPDATE webhooks SET rotated_at = now() - interval '25 hours' WHERE id = $1`, [
      webhookId,
    ]);
    await cause(hook, 'cy@example.test');
    const third = await until(() => receiver.requests[2]);
    expect(verify(resend, third, newSecret)).toEqual(third.event);
    expect(() => verify(resend, third, secret)).toThrow();
  });

  test('is retried for a day under one id, then fails, and can be replayed', async () => {
    const hook = await subscribe(undefined, () => [503, 'Down\0']);
    const { resend, receiver } = hook;
    const event = await cause(hook);
    let waited = await hurry(event, 1);
    expect(await dataOf(resend.webhooks.events.get(event))).toMatchObject({
      status: 'attempting',
      payload: receiver.requests[0].event,
    });
    for (let failures = 2; failures <= 11; failures++) waited += await hurry(event, failures);
    await reaches(resend, event, 'failed');
    expect(waited / 3600).toBeGreaterThan(24);
    expect(waited / 3600).toBeLessThan(28);

    receiver.answer = () => [202, 'Thanks'];
    expect(await dataOf(resend.webhooks.events.replay(event))).toEqual({
      object: 'webhook_event',
      id: event.eventId,
    });
    await reaches(resend, event, 'success');
    const attempts = await attemptsOf(resend, event);
    expect(attempts.map((each) => [each.http_status_code, each.response])).toEqual([
      [202, 'Thanks'],
      ...Array(12).fill([503, 'Down\uFFFD']),
    ]);
    expect(
      new Set(receiver.requests.map(({ headers, body }) => headers['svix-id'] + body)).size,
    ).toBe(1);
  });

  test('waits as long as Retry-After asks', async () => {
    const hook = await subscribe(undefined, () => [429, '', { 'retry-after': '600' }]);
    expect(await hurry(await cause(hook), 1)).toBeGreaterThanOrEqual(600);
  });

  test('ends with a 410, which disables the webhook', async () => {
    const hook = await subscribe(undefined, () => [410]);
    const { resend, receiver, webhookId } = hook;
    await reaches(resend, await cause(hook), 'failed');
    expect((await dataOf(resend.webhooks.get(webhookId))).status).toBe('disabled');
    expect(receiver.requests).toHaveLength(1);
  });

  test('is repeated by a replay that comes while an attempt is in flight', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const hook = await subscribe(undefined, () => held);
    const event = await cause(hook);
    await until(() => hook.receiver.requests.length === 1);
    await dataOf(hook.resend.webhooks.events.replay(event));
    await until(() => hook.receiver.requests.length === 2);
    release([200]);
    await until(async () => (await attemptsOf(hook.resend, event)).length === 2);
    await reaches(hook.resend, event, 'success');
  });

  test.each(['disabled', 'deleted'])('stops once the webhook is %s', async (status) => {
    const hook = await subscribe(undefined, () => [500]);
    const { resend, receiver, webhookId } = hook;
    const event = await cause(hook);
    await until(() => receiver.requests.length === 1);
    await dataOf(
      status === 'deleted'
        ? resend.webhooks.remove(webhookId)
        : resend.webhooks.update(webhookId, { status }),
    );
    await dataOf(resend.suppressions.add({ email: 'later@example.test' }));
    await hurry(event, 1);

    const states = () => stack.sql('SELECT state FROM handovers WHERE lane = $1', [webhookId]);
    await until(async () => (await states())[0].state === 'canceled');
    expect(await states()).toHaveLength(1);
    expect(receiver.requests).toHaveLength(1);
    expect(await errorOf(resend.webhooks.events.replay(event))).toMatchObject({
      statusCode: status === 'deleted' ? 404 : 422,
    });
  });

  test('keeps to 20 requests at once, and drops what waits behind them once the webhook is deleted', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const { resend, receiver, webhookId } = await subscribe(undefined, () => held);
    const emails = Array.from({ length: 40 }, (_, index) => `${index}@example.test`);
    await dataOf(resend.suppressions.batch.add({ emails }));
    const count = async (state) =>
      (await stack.sql(`SELECT FROM handovers WHERE lane = $1 AND ${state}`, [webhookId])).length;
    await until(async () => (await count(`state = 'claimed'`)) === 40);
    await until(() => receiver.requests.length === 20);
    await dataOf(resend.webhooks.remove(webhookId));
    release([200]);
    await until(async () => (await count(`state = 'canceled'`)) === 20);
    expect(receiver.requests).toHaveLength(20);
  });

  test('in flight during an erasure keeps no echo of the address', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const hook = await subscribe(['email.sent'], ({ body }) => held.then(() => [200, body]));
    const { account, resend, receiver, webhookId } = hook;
    await dataOf(resend.emails.send({ ...EMAIL, to: 'echo@example.test' }));
    const { headers } = await until(() => receiver.requests[0]);
    expect((await account.post('/api/v1/erasures', { email: 'echo@example.test' })).status).toBe(
      200,
    );
    release();
    const event = { webhookId, eventId: headers['svix-id'] };
    await reaches(resend, event, 'success');
    expect(await attemptsOf(resend, event)).toMatchObject([{ response: 'Erased on request' }]);
  });

  test.each([
    ['webhook_events', 1],
    ['webhook_bundles', 50],
  ])('that ends while an erasure has %s locked keeps no echo', async (table, count) => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const hook = await subscribe(['email.sent'], ({ body }) => held.then(() => [200, body]));
    const { resend, receiver, webhookId } = hook;
    const to = Array.from({ length: count }, (_, index) => `${index}.${table}@example.test`);
    const tags = to.map((_, index) => ({ name: `tag${index}`, value: 'v'.repeat(256) }));
    await dataOf(resend.emails.send({ ...EMAIL, to, tags }));
    const { headers } = await until(() => receiver.requests[0]);
    const event = { webhookId, eventId: headers['svix-id'] };
    const erasure = await stack.pool.connect();
    try {
      await erasure.query('BEGIN');
      const lock = `SELECT FROM ${table} WHERE strpos(payload, $1) > 0 FOR NO KEY UPDATE`;
      expect((await erasure.query(lock, [`.${table}@`])).rowCount).toBe(1);
      release();
      await reaches(resend, event, 'success');
    } finally {
      await erasure.query('ROLLBACK');
      erasure.release();
    }
    expect(await attemptsOf(resend, event)).toMatchObject([{ response: 'Erased on request' }]);
  });

  test('to an endpoint that never answers holds up no mail and no other endpoint', async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const stuck = await subscribe(['suppression.added', 'email.sent'], () => held);
    const { resend } = stuck;
    for (let batch = 0; batch < 6; batch++) {
      const emails = Array.from({ length: 100 }, (_, index) => `${batch}.${index}@example.test`);
      await dataOf(resend.suppressions.batch.add({ emails }));
    }
    await until(() => stuck.receiver.requests.length >= 20);

    const healthy = await subscribe(['email.sent'], undefined, stuck.account);
    await dataOf(resend.emails.send({ ...EMAIL, to: 'prompt@example.test' }));
    await until(() => healthy.receiver.requests.length === 1);
    // No attempt has timed out, so everything above happened while they were all still waiting.
    const attempts = await stack.sql(
      'SELECT FROM webhook_attempts JOIN webhook_events event ON event.id = event_id WHERE webhook_id = $1',
      [stuck.webhookId],
    );
    expect(attempts).toEqual([]);
    expect(stuck.receiver.requests.length).toBeLessThan(50);

    release([200]);
    await until(() => stuck.receiver.requests.length >= 601);
    expect(new Set(stuck.receiver.requests.map(({ headers }) => headers['svix-id'])).size).toBe(
      601,
    );
  });
});

test('domains and suppressions report their changes, and nothing for a repeat', async () => {
  const types = ['domain.created', 'domain.deleted', 'suppression.added', 'suppression.removed'];
  const { resend, receiver, webhookId } = await subscribe(types);
  const { id, records } = await dataOf(resend.domains.create({ name: 'example.test' }));
  expect(await errorOf(resend.domains.create({ name: 'example.test' }))).toMatchObject({
    statusCode: 403,
  });
  await dataOf(resend.domains.remove(id));
  for (const verb of ['add', 'add', 'remove', 'remove']) {
    await dataOf(resend.suppressions.batch[verb]({ emails: [EMAIL.to] }));
  }
  const { data } = await dataOf(resend.webhooks.events.list({ webhookId }));
  expect(data.map(({ type }) => type).reverse()).toEqual(types);
  const { data: domain } = await until(() => receiver.events('domain.created')[0]);
  expect(domain).toMatchObject({ id, records });
  expect(JSON.stringify(domain)).not.toContain('PRIVATE KEY');
});

describe('email events', () => {
  const recipientsOf = (receiver, type) =>
    receiver
      .events(type)
      .map(({ data }) => data.to)
      .sort();

  test('come one for each recipient, once each, with what became of it', async () => {
    const { resend, receiver, webhookId } = await subscribe(EMAIL_EVENTS);
    await dataOf(resend.suppressions.add({ email: 'stop@example.test' }));
    const replies = {
      'gone@example.test': '550 5.1.1 No such user',
      'busy@example.test': '451 4.3.0 Later',
    };
    stack.smtp.on('rcpt', ({ address }) => replies[address]);
    const { id } = await dataOf(
      resend.emails.send({
        ...EMAIL,
        to: ['ann@example.test', 'gone@example.test'],
        cc: 'busy@example.test',
        bcc: ['stop@example.test', 'bob@example.test'],
        tags: [{ name: 'order', value: '1234' }],
      }),
    );
    await until(() => receiver.requests.length === 5);
    stack.smtp.reset();
    await stack.sql('UPDATE handovers SET due_at = now() WHERE id = $1', [id]);
    await until(() => receiver.requests.length === 6);

    expect(recipientsOf(receiver, 'email.sent')).toEqual([
      ['ann@example.test'],
      ['bob@example.test'],
      ['busy@example.test'],
    ]);
    expect(recipientsOf(receiver, 'email.delivery_delayed')).toEqual([['busy@example.test']]);
    expect(receiver.events('email.suppressed')).toMatchObject([
      { data: { to: ['stop@example.test'], suppressed: { type: 'OnAccountSuppressionList' } } },
    ]);
    const email = await dataOf(resend.emails.get(id));
    expect(receiver.events('email.bounced')).toEqual([
      {
        type: 'email.bounced',
        created_at: expect.any(String),
        data: {
          email_id: id,
          message_id: email.message_id,
          created_at: email.created_at,
          from: EMAIL.from,
          to: ['gone@example.test'],
          subject: 'Hi',
          tags: { order: '1234' },
          bounce: {
            type: 'Permanent',
            subType: 'NoEmail',
            message: '550 5.1.1 No such user',
            diagnosticCode: ['smtp; 550 5.1.1 No such user'],
          },
        },
      },
    ]);
    expect((await dataOf(resend.webhooks.events.list({ webhookId }))).data).toHaveLength(6);
  });

  test('reach a webhook that was made while the email was at the relay', async () => {
    const account = await sdkAccount(stack);
    const release = stack.smtp.stall('dot');
    const { id } = await dataOf(account.resend.emails.send({ ...EMAIL, to: 'early@example.test' }));
    await until(() => stack.smtp.to('early@example.test').length === 1);
    const { receiver } = await subscribe(EMAIL_EVENTS, undefined, account).finally(release);
    expect((await until(() => receiver.events('email.sent')[0])).data.email_id).toBe(id);
  });

  test('are the same for a later email, whose record stores them in one statement', async () => {
    const { resend, receiver } = await subscribe(['email.sent']);
    const email = { ...EMAIL, tags: [{ name: 'kind', value: 'a' }], headers: { 'X-Order': '7' } };
    for (const count of [1, 2]) {
      const { id } = await dataOf(resend.emails.send(email));
      const { data } = await until(() => receiver.events('email.sent')[count - 1]);
      const stored = await dataOf(resend.emails.get(id));
      expect(data).toEqual({
        email_id: id,
        message_id: stored.message_id,
        created_at: new Date(stored.created_at).toISOString(),
        from: EMAIL.from,
        to: [EMAIL.to],
        subject: 'Hi',
        tags: { kind: 'a' },
        headers: [{ name: 'X-Order', value: '7' }],
      });
    }
  });

  test('follow the webhooks as they are when the relay answers, whatever the worker knew', async () => {
    const first = await subscribe(['email.sent']);
    const { account, resend, webhookId } = first;
    await dataOf(resend.emails.send(EMAIL));
    await until(() => first.receiver.requests.length === 1);

    const release = stack.smtp.stall('dot');
    const { id } = await dataOf(resend.emails.send({ ...EMAIL, to: 'swap@example.test' }));
    await until(() => stack.smtp.to('swap@example.test').length === 1);
    await dataOf(resend.webhooks.update(webhookId, { events: ['email.failed'] }));
    const { receiver } = await subscribe(['email.sent'], undefined, account).finally(release);
    expect((await until(() => receiver.events('email.sent')[0])).data.email_id).toBe(id);
    expect((await dataOf(resend.webhooks.events.list({ webhookId }))).data).toHaveLength(1);
  });

  test('that are stored as a bundle are delivered, read, erased and expired like any other', async () => {
    const { account, resend, receiver, webhookId } = await subscribe(EMAIL_EVENTS, ({ body }) => [
      200,
      body,
    ]);
    const tags = Array.from({ length: 30 }, (_, n) => ({ name: `t${n}`, value: 'v'.repeat(256) }));
    const to = ['ann@example.test', 'bob@example.test', 'cy@example.test'];
    const { id } = await dataOf(resend.emails.send({ ...EMAIL, to, tags }));
    await until(() => receiver.requests.length === 3);
    expect(recipientsOf(receiver, 'email.sent')).toEqual(to.map((address) => [address]));
    const { headers, event: sent } = receiver.requests.find(({ body }) => body.includes(to[1]));
    const event = { webhookId, eventId: headers['svix-id'] };
    await reaches(resend, event, 'success');
    expect(sent.data).toMatchObject({ email_id: id, subject: 'Hi', tags: { t29: tags[29].value } });
    expect((await dataOf(resend.webhooks.events.get(event))).payload).toEqual(sent);

    const erasure = { email: to[1], includeShared: true };
    expect((await account.post('/api/v1/erasures', erasure)).status).toBe(200);
    const { payload } = await dataOf(resend.webhooks.events.get(event));
    expect(payload.data).toMatchObject({ email_id: id, from: EMAIL.from, subject: '' });
    expect(JSON.stringify([payload, await attemptsOf(resend, event)])).not.toMatch(/bob@|t29/);

    const sql = { query: (text, values) => stack.sql(text, values) };
    const bundles = () =>
      stack.sql('SELECT FROM webhook_bundles WHERE account_id = $1', [account.id]);
    await stack.sql(`UPDATE webhook_bundles SET created_at = now() - interval '31 days'`);
    await deleteOldEvents(sql, 100);
    expect(await bundles()).toHaveLength(1);
    await stack.sql(
      `UPDATE webhook_events SET created_at = now() - interval '31 days' WHERE webhook_id = $1`,
      [webhookId],
    );
    await until(
      async () => (await deleteOldEvents(sql, 100)) === 0 && (await bundles()).length === 0,
    );
  });

  test('report a scheduled email once, however often its request is replayed', async () => {
    const { resend, receiver, webhookId } = await subscribe(EMAIL_EVENTS);
    const send = () =>
      dataOf(resend.emails.send({ ...EMAIL, scheduledAt: 'in 1 hour' }, { idempotencyKey: 'k' }));
    const [{ id }] = await Promise.all([send(), send(), send()]);
    expect((await dataOf(resend.webhooks.events.list({ webhookId }))).data).toMatchObject([
      { type: 'email.scheduled' },
    ]);
    expect((await until(() => receiver.requests[0])).event.data).toMatchObject({
      email_id: id,
      to: [EMAIL.to],
    });
  });

  test("name an email's template by its id, even if it was sent by alias", async () => {
    const { resend, receiver } = await subscribe(EMAIL_EVENTS);
    const { id } = await dataOf(
      resend.templates.create({ name: 'Hi', alias: 'hi', html: 'Hi' }).publish(),
    );
    const template = { id: 'hi', variables: [] };
    await dataOf(resend.emails.send({ ...EMAIL, text: undefined, template, scheduledAt: 'now' }));
    await until(() => receiver.events('email.sent')[0] && receiver.events('email.scheduled')[0]);
    expect(receiver.requests.map(({ event }) => event.data.template_id)).toEqual([id, id]);
  });

  test('report an unknown email, and then what a person decided', async () => {
    const { account, resend, receiver } = await subscribe(EMAIL_EVENTS);
    stack.smtp.once('dot', 'drop');
    const { id } = await dataOf(resend.emails.send(EMAIL));
    const { event } = await until(() => receiver.requests[0]);
    expect(event).toMatchObject({ type: 'email.unknown', data: { email_id: id, to: [EMAIL.to] } });

    const resolve = () =>
      account.post(`/emails/${id}/resolve`, {
        action: 'mark_sent',
        attempt: event.data.unknown.attempt,
      });
    expect((await resolve()).status).toBe(200);
    await resolve();
    await until(() => receiver.events('email.sent').length === 1);
    expect(
      await stack.sql(`SELECT FROM handovers WHERE account_id = $1 AND channel = 'webhook'`, [
        account.id,
      ]),
    ).toHaveLength(2);
  });

  test('and suppressions survive a worker that dies between the refusal and the record', async () => {
    const { resend, receiver } = await subscribe(EMAIL_EVENTS);
    stack.smtp.on('rcpt', ({ address }) =>
      address === 'gone@example.test' ? '550 5.1.1 No such user' : undefined,
    );
    const release = stack.smtp.stall('dot');
    const { id } = await dataOf(
      resend.emails.send({ ...EMAIL, to: ['held@example.test', 'gone@example.test'] }),
    );
    await until(() => stack.smtp.to('held@example.test').length === 1);
    await stack.workers[0].kill();
    release('drop');
    await stack.sql('UPDATE handovers SET lease_until = now() WHERE id = $1', [id]);
    await stack.workers[0].start();

    await until(() => receiver.requests.length === 2);
    expect(recipientsOf(receiver, 'email.unknown')).toEqual([['held@example.test']]);
    expect(recipientsOf(receiver, 'email.bounced')).toEqual([['gone@example.test']]);
    expect(await dataOf(resend.suppressions.get('gone@example.test'))).toMatchObject({
      source_id: id,
    });
  });

  test('report an email that expired', async () => {
    const { account, receiver } = await subscribe(['email.failed']);
    stack.smtp.on('rcpt', '451 Later');
    const { body } = await account.post('/emails', EMAIL, {
      headers: { 'Sendonce-Expires-In': '60' },
    });
    await stack.sql('UPDATE handovers SET expires_at = now() WHERE id = $1', [body.id]);
    expect((await until(() => receiver.requests[0])).event.data).toMatchObject({
      email_id: body.id,
      failed: { reason: expect.stringMatching(/expire/i) },
    });
  });
});

test('events survive Redis being lost, a restarted worker obeys the guard, and old events go', async () => {
  const hook = await subscribe();
  const { resend, receiver } = hook;
  const old = await cause(hook);
  await reaches(resend, old, 'success');

  await stack.workers[0].kill();
  const event = await cause(hook, 'bob@example.test');
  expect(await dataOf(resend.webhooks.events.get(event))).toMatchObject({
    status: 'pending',
    next_attempt_at: expect.any(String),
  });
  await stack.redis.command('FLUSHALL');
  await stack.sql(
    `UPDATE webhook_events SET created_at = now() - interval '31 days' WHERE webhook_id = $1`,
    [hook.webhookId],
  );
  await stack.addWorker({ ALLOW_PRIVATE_URLS: undefined });

  const attempt = await until(async () => (await attemptsOf(resend, event)).at(-1));
  expect(attempt).toMatchObject({
    http_status_code: 0,
    response: expect.stringContaining('ALLOW_PRIVATE_URLS'),
  });
  expect(receiver.requests).toHaveLength(1);
  await until(async () => (await errorOf(resend.webhooks.events.get(old)))?.statusCode === 404);
  expect(await stack.sql('SELECT id FROM handovers WHERE lane = $1', [hook.webhookId])).toEqual([
    { id: event.eventId },
  ]);
});
