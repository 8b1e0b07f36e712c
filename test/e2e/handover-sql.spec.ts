import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { applyChanges } from '../../libs/handover/sql/apply-changes.js';
import * as claims from '../../libs/handover/sql/claim.js';
import * as decide from '../../libs/handover/sql/decide.js';
import { findWaitingLanes } from '../../libs/handover/sql/find-waiting-lanes.js';
import { insertHandovers } from '../../libs/handover/sql/insert-handovers.js';
import { setPaused } from '../../libs/handover/sql/pause.js';
import { readyDue } from '../../libs/handover/sql/ready-due.js';
import { renewLeases } from '../../libs/handover/sql/renew-leases.js';
import { requeueLapsedUnmarked } from '../../libs/handover/sql/requeue-lapsed-unmarked.js';
import { findNextSuspects } from '../../libs/handover/sql/suspects.js';
import { deleteLongExpiredKeys } from '../../libs/idempotency/sql/delete-expired-keys.js';
import { findKeys } from '../../libs/idempotency/sql/find-keys.js';
import { startStack } from '../support/index.js';

const LEASE_SECONDS = 600;

let stack, sql;
beforeAll(async () => {
  stack = await startStack({ apis: 0, workers: 0 });
  sql = { query: (text, values) => stack.sql(text, values) };
});
afterAll(() => stack?.stop());

const claimant = () => ({ channel: 'email', token: randomUUID(), leaseSeconds: LEASE_SECONDS });

async function newRow() {
  await stack.sql('DELETE FROM handovers; DELETE FROM paused_channels');
  const id = randomUUID();
  await insertHandovers(sql, 'email', [{ id, accountId: id, lane: id }]);
  return id;
}

/** One hand-over by the rules in docs/guarantees.md. Each step says whether it was allowed. */
class Model {
  state = 'queued';
  attempt = 0;
  holder?: string;
  marker?: string;
  lapsed = false;
  lapses = 0;
  paused = false;

  claim = (token) =>
    this.when(this.state === 'queued' && !this.paused && this.lapses < 2, {
      state: 'claimed',
      attempt: this.attempt + 1,
      holder: token,
      lapsed: false,
    });
  takeOver = (token) =>
    this.when(this.state === 'handing_over' && this.lapsed, { holder: token, lapsed: false });
  requeue = () => this.end(this.state === 'claimed' && this.lapsed, 'queued') && ++this.lapses > 0;
  renew = (token) => this.when(token === this.holder, { lapsed: false });
  mark = (token) =>
    this.when(token === this.holder && !this.paused, {
      state: 'handing_over',
      marker: token,
      lapsed: false,
    });
  cancel = () => this.end(['queued', 'claimed'].includes(this.state), 'canceled');
  retry = () => this.end(['failed', 'canceled'].includes(this.state), 'queued');
  resolve = (state, attempt) =>
    this.end(this.state === 'unknown' && attempt === this.attempt, state);

  record = (token, state) => this.when(this.answer(token, state), { lapses: 0 });

  private answer(token, state) {
    if (state !== 'unknown') return this.end([this.holder, this.marker].includes(token), state);
    // Whoever marked may still bring the answer, unless it is the one giving up.
    const marker = token === this.marker ? undefined : this.marker;
    return this.when(token === this.holder, { state, holder: undefined, marker });
  }

  private end(allowed, state) {
    return this.when(allowed, { state, holder: undefined, marker: undefined });
  }

  private when(allowed, changes) {
    if (allowed) Object.assign(this, changes);
    return allowed;
  }
}

test('any order of claims, marks, records, lapses and decisions matches the model', async () => {
  const weighted = (weights) =>
    fc.constantFrom(...Object.entries<number>(weights).flatMap(([name, n]) => Array(n).fill(name)));
  const step = fc.record({
    kind: weighted({
      claim: 5,
      mark: 4,
      record: 4,
      lapse: 4,
      recover: 4,
      renew: 1,
      cancel: 1,
      retry: 2,
      resolve: 2,
      pause: 1,
    }),
    state: weighted({ unknown: 4, queued: 2, failed: 1, sent: 1 }),
    stale: fc.boolean(),
  });
  const reached = new Set();

  const matchesModel = async (steps) => {
    const id = await newRow();
    const model = new Model();
    const tokens = [randomUUID(), randomUUID()];
    const claim = async (statement, value, allows) => {
      const by = claimant();
      const claimed = (await statement(sql, by, value)).length > 0;
      if (claimed) tokens.push(by.token);
      expect(claimed).toBe(allows(by.token));
    };
    const apply = async (change) =>
      (await applyChanges(sql, [{ id, ...change }], LEASE_SECONDS))[0];

    for (const { kind, state, stale } of steps) {
      const token = tokens.at(stale ? -2 : -1);
      const before = model.state;
      await {
        claim: () => claim(claims.claimIfDue, [id], model.claim),
        mark: async () => expect(await apply({ token, mark: {} })).toBe(model.mark(token)),
        record: async () => expect(await apply({ token, state })).toBe(model.record(token, state)),
        renew: async () =>
          expect(await renewLeases(sql, [{ id, token }], LEASE_SECONDS)).toHaveLength(
            +model.renew(token),
          ),
        cancel: async () =>
          expect(await decide.cancelUnmarked(sql, [id], '')).toHaveLength(+model.cancel()),
        retry: async () =>
          expect(await decide.requeueUnsent(sql, [id], '')).toHaveLength(+model.retry()),
        pause: () => setPaused(sql, 'email', (model.paused = !model.paused)),
        async lapse() {
          model.lapsed = true;
          await stack.sql(`UPDATE handovers SET lease_until = lease_until - interval '1 hour'`);
        },
        async recover() {
          expect(await requeueLapsedUnmarked(sql, 'email')).toBe(+model.requeue());
          await claim(claims.claimLapsedMarked, 1, model.takeOver);
        },
        async resolve() {
          const verdict = {
            state: state === 'unknown' ? 'queued' : 'sent',
            attempt: model.attempt - +stale,
            detail: '',
          };
          expect(await decide.settleUnknown(sql, id, verdict)).toBe(
            model.resolve(verdict.state, verdict.attempt),
          );
        },
      }[kind]();
      expect(await stack.sql('SELECT state, attempt FROM handovers')).toEqual([
        { state: model.state, attempt: model.attempt },
      ]);
      if (model.state !== before) reached.add(`${kind} from ${before}`);
    }
  };
  // Chance alone seldom gets far, so each run starts some way along the road to unknown.
  const road = ['claim', 'mark', 'lapse', 'recover', 'record'].map((kind) => ({
    kind,
    state: 'unknown',
    stale: false,
  }));
  const steps = fc
    .tuple(fc.nat(road.length), fc.array(step, { minLength: 8, maxLength: 14 }))
    .map(([along, rest]) => [...road.slice(0, along), ...rest]);
  await fc.assert(fc.asyncProperty(fc.noBias(steps), matchesModel), { seed: 1, numRuns: 120 });
  expect([...reached]).toEqual(
    expect.arrayContaining(['recover from claimed', 'resolve from unknown', 'record from unknown']),
  );
});

test('a late answer counts, but not with what was made from a message that may since have changed', async () => {
  const id = await newRow();
  const [first, successor] = [claimant(), claimant()];
  const apply = async (change) => (await applyChanges(sql, [{ id, ...change }], -1))[0];
  await claims.claimIfDue(sql, first, [id]);
  await apply({ token: first.token, mark: {} });
  await claims.claimLapsedMarked(sql, successor, 1);
  expect(await apply({ token: successor.token, state: 'unknown' })).toBe(true);
  expect(await apply({ token: first.token, state: 'sent', fitsStatement: true })).toBe(false);
  expect(await apply({ token: first.token, state: 'sent' })).toBe(true);
  expect(await stack.sql('SELECT state FROM handovers')).toEqual([{ state: 'sent' }]);
});

describe.each([
  ['were never gathered', 0, 'SELECT'],
  ['date from a nearly empty table', 20, 'ANALYZE handovers, idempotency_keys'],
  ['date from a time with no backlog', 5000, 'ANALYZE handovers, idempotency_keys'],
])('with a large backlog, and statistics that %s', (_, sentBefore, analyze) => {
  const BACKLOG = 30_000;
  const lane = randomUUID();
  let ids;

  const fill = (state, count) =>
    stack.sql(
      `WITH added AS (
         INSERT INTO handovers (id, channel, account_id, lane, state)
         SELECT gen_random_uuid(), 'email', $1, $1, $2 FROM generate_series(1, $3) RETURNING id)
       INSERT INTO idempotency_keys SELECT $1, 'route', id, '', id, '{}', '', now(), now() FROM added`,
      [lane, state, count],
    );

  beforeAll(async () => {
    await stack.sql(`
      TRUNCATE handovers, idempotency_keys, paused_channels CASCADE;
      ALTER TABLE handovers SET (autovacuum_enabled = off);
      ALTER TABLE idempotency_keys SET (autovacuum_enabled = off);
      DELETE FROM pg_statistic WHERE starelid IN ('handovers'::regclass, 'idempotency_keys'::regclass)`);
    await fill('sent', sentBefore);
    await stack.sql(analyze);
    await fill('queued', BACKLOG);
    const some = await stack.sql(`SELECT id FROM handovers WHERE state = 'queued' LIMIT 100`);
    ids = some.map(({ id }) => id);
  });

  /** The most rows that any one step of the plan went through. */
  const widest = ({ Plans = [], ...node }) =>
    Math.max(
      node['Node Type'].endsWith('Scan') && (node['Relation Name'] ?? node['Index Name'])
        ? (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) * node['Actual Loops']
        : 0,
      ...Plans.map(widest),
    );

  const by = claimant();
  const held = (more?) => ids.map((id) => ({ id, token: by.token, ...more }));
  test.each(
    Object.entries({
      'finding lanes': (sql) => findWaitingLanes(sql, 'email', { afterLane: {} }),
      'readying the due': (sql) => readyDue(sql, 'email', 1000),
      'finding suspects': (sql) => findNextSuspects(sql, 'email', lane),
      'claiming by id': (sql) => claims.claimIfDue(sql, by, ids),
      'claiming the oldest': (sql) =>
        claims.claimOldestDue(sql, by, [{ accountId: lane, lane, rows: 100 }]),
      'claiming the expired': (sql) => claims.claimExpired(sql, by, 600),
      'claiming the lapsed': (sql) => claims.claimLapsedMarked(sql, by, 600),
      'requeuing the lapsed': (sql) => requeueLapsedUnmarked(sql, 'email'),
      renewing: (sql) => renewLeases(sql, held(), LEASE_SECONDS),
      marking: (sql) => applyChanges(sql, held({ mark: {} }), LEASE_SECONDS),
      recording: (sql) => applyChanges(sql, held({ state: 'sent' }), LEASE_SECONDS),
      canceling: (sql) => decide.cancelUnmarked(sql, ids, ''),
      'finding keys': (sql) =>
        findKeys(
          sql,
          ids.map((key) => ({ key, accountId: lane, route: 'route' })),
        ),
      'deleting expired keys': (sql) => deleteLongExpiredKeys(sql, 2000),
    }),
  )('%s reads only the rows that it needs', async (_, statement) => {
    let plan;
    await statement({
      async query(text, values) {
        const [row] = await stack.sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values);
        plan = row['QUERY PLAN'][0].Plan;
        return [];
      },
    });
    expect(widest(plan)).toBeLessThan(BACKLOG / 20);
  });
});
