import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { HeldRows } from './held-rows.js';

const CAPACITY = { total: 40, perAccount: 20, perLane: 10 };

/** A lane is named by its account's letter and a number. */
const placeOf = (lane: string) => ({ accountId: lane[0], lane });
const lanesOf = (account: string, count: number) =>
  Array.from({ length: count }, (_, index) => account + index);

function holding(rowsByLane: Record<string, number>) {
  const heldRows = new HeldRows(CAPACITY);
  for (const [lane, rows] of Object.entries(rowsByLane)) heldRows.add(placeOf(lane), rows);
  return heldRows;
}

/** Shares out room among these lanes, takes it, and gives what each got. */
function take(heldRows: HeldRows, lanes: string[]) {
  const byAccount = new Map();
  for (const lane of lanes) byAccount.set(lane[0], [...(byAccount.get(lane[0]) ?? []), lane]);
  const shares = heldRows.share(byAccount);
  for (const share of shares) heldRows.add(share, share.rows);
  return Object.fromEntries(shares.map(({ lane, rows }) => [lane, rows]));
}

test.each([
  ['lane', { a0: 10 }, 'a0'],
  ['account', { a0: 10, a1: 10 }, 'a2'],
])("a job waits for room in its own %s, and lets another's pass", async (_, held, lane) => {
  const heldRows = holding(held);
  const admitted = [];
  for (const each of [lane, lane, 'b0']) {
    void heldRows.reserve({ ...placeOf(each), rows: 4 }).then(() => admitted.push(each));
  }
  await nextTurn();
  expect(admitted).toEqual(['b0']);
  heldRows.remove(placeOf('a0'), 1);
  await nextTurn();
  expect(admitted).toEqual(['b0', lane]);
});

test('room goes to the lanes that have used up half of theirs', () => {
  expect(take(holding({ a0: 6, b0: 5 }), ['a0', 'b0', 'c0'])).toEqual({ b0: 5, c0: 10 });
});

test('thirty lanes give an account no more room than two', () => {
  const heldRows = holding({});
  for (let pass = 0; pass < 3; pass++)
    take(heldRows, [
      ...lanesOf('a', 30),
      ...lanesOf('b', 2),
      ...lanesOf('c', 2),
      ...lanesOf('d', 2),
    ]);
  expect([...'abcd'].map((account) => heldRows.ofAccount(account))).toEqual([10, 10, 10, 10]);
});

test('an account gets its part of a worker that others have filled', () => {
  const heldRows = holding({ a0: 10, a1: 10, b0: 10, b1: 10 });
  expect(take(heldRows, ['a0', 'b0', 'c0'])).toEqual({ c0: 10 });
});

test('a lane gets its part of an account that its other lanes have filled', () => {
  expect(take(holding({ a0: 10, a1: 10 }), ['a0', 'a2'])).toEqual({ a2: 6 });
});

test('whatever three accounts do, room stays bounded and a fourth gets a row', () => {
  const lane = fc.tuple(fc.constantFrom(...'abc'), fc.nat(40)).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(fc.uniqueArray(lane), { size: 'large' }), (passes) => {
      const heldRows = holding({});
      for (const lanes of passes) {
        take(heldRows, lanes);
        for (const each of lanes) expect(heldRows.ofLane(placeOf(each))).toBeLessThanOrEqual(10);
      }
      expect(take(heldRows, ['z0']).z0).toBeGreaterThan(0);
      expect(heldRows.total).toBeLessThanOrEqual(2 * CAPACITY.total);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('any number of accounts take a worker no further than twice its room', () => {
  const heldRows = holding({});
  const accounts = Array.from({ length: 200 }, (_, index) => String.fromCharCode(0x100 + index));
  take(heldRows, accounts);
  expect(heldRows.total).toBe(2 * CAPACITY.total);
});
