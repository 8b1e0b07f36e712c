import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { HeldRows } from './held-rows.js';

const CAPACITY = { total: 30, perLane: 10 };

function holding(rowsByLane: Record<string, number>) {
  const heldRows = new HeldRows(CAPACITY);
  for (const [lane, rows] of Object.entries(rowsByLane)) heldRows.add(lane, rows);
  return heldRows;
}

test('a job waits for room in its own lane, and lets other lanes pass', async () => {
  const heldRows = holding({ busy: 10 });
  const admitted = [];
  for (const lane of ['busy', 'busy', 'quiet']) {
    void heldRows.reserve(lane, 4).then(() => admitted.push(lane));
  }
  await nextTurn();
  expect(admitted).toEqual(['quiet']);
  heldRows.remove('busy', 1);
  await nextTurn();
  expect([admitted, heldRows.total]).toEqual([['quiet', 'busy'], 17]);
});

test('free room is divided among the lanes that have used up half of theirs', () => {
  expect(holding({ a: 6, b: 5 }).share(['a', 'b', 'c'])).toEqual([
    { lane: 'b', rows: 5 },
    { lane: 'c', rows: 9 },
  ]);
});

test('a lane that holds nothing gets a row even when the worker is full', () => {
  expect(holding({ a: 10, b: 10, c: 10 }).share(['a', 'code'])).toEqual([
    { lane: 'code', rows: 1 },
  ]);
});

test('shares never take a lane past its room, or a worker past twice its own', () => {
  const waiting = fc.uniqueArray(fc.nat(99).map(String), { maxLength: 100, size: 'max' });
  fc.assert(
    fc.property(fc.array(waiting), (passes) => {
      const heldRows = holding({});
      for (const lanes of passes) {
        for (const { lane, rows } of heldRows.share(lanes)) heldRows.add(lane, rows);
        expect(Math.max(0, ...lanes.map((lane) => heldRows.of(lane)))).toBeLessThanOrEqual(10);
        expect(heldRows.total).toBeLessThanOrEqual(60);
      }
    }),
    { seed: 1 },
  );
});
