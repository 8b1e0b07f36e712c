import { randomUUID } from 'node:crypto';
import { until } from './until.js';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const newAddress = () => `${randomUUID()}@example.test`;

/** Each has a recipient of its own, so that tests which share a sink can count their copies. */
export const newEmail = (more) => ({
  from: 'shop@example.test',
  to: newAddress(),
  subject: 'Your order',
  text: 'It has shipped.',
  ...more,
});

/** Sends a new email that must be accepted, and gives it with its `id`. */
export async function send(account, more, options) {
  const email = newEmail(more);
  const { status, body, text } = await account.post('/emails', email, options);
  if (status !== 200) throw new Error(`${status}: ${text}`);
  return { ...email, id: body.id };
}

/** Waits until the API shows this `last_event`, and gives what it shows. */
export const reaches = (account, { id }, event) =>
  until(async () => {
    const { body } = await account.get(`/emails/${id}`);
    if (body.last_event !== event) throw new Error(`It is ${JSON.stringify(body)}`);
    return body;
  });

/** How many of each the relay has, once nothing of the account's is left that could add a copy. */
export async function finalCopies(stack, account, emails) {
  await until(async () => {
    const live = await stack.sql(
      `SELECT state, detail FROM handovers
       WHERE account_id = $1 AND state IN ('queued', 'claimed', 'handing_over') LIMIT 1`,
      [account.id],
    );
    if (live.length > 0) throw new Error(`One is ${JSON.stringify(live[0])}`);
    return true;
  });
  return emails.map(({ to }) => stack.smtp.to(to).length);
}

export async function countRows(stack, table, account) {
  const statement = `SELECT count(*) FROM ${table} WHERE account_id = $1`;
  return (await stack.sql(statement, [account.id]))[0].count;
}

/** Holds a key in an open transaction, as a winner that has stalled would. */
export async function holdKey(stack, account, key, route = 'POST /emails') {
  const client = await stack.pool.connect();
  await client.query('BEGIN');
  await client.query(
    `INSERT INTO idempotency_keys (account_id, route, key, fingerprint, request_id, resource_ids)
     VALUES ($1, $2, $3, '', gen_random_uuid(), '{}')`,
    [account.id, route, key],
  );
  const { processID } = client;
  const blocked = 'SELECT 1 FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))';
  return {
    contended: () => until(async () => (await stack.sql(blocked, [processID])).length > 0),
    rollBack: () => client.query('ROLLBACK').finally(() => client.release()),
  };
}

/** Waits until each API says that Redis is `up` or `down`. */
export const redisSeenAs = (stack, state) =>
  Promise.all(
    stack.apis.map((api) =>
      until(async () => (await stack.anonymous.get('/health', { api })).body.redis === state),
    ),
  );
