import { setImmediate as nextPass } from 'node:timers/promises';
import { newId, testAccountOf } from '#platform/ids';
import {
  countWork,
  filterInTurns,
  isCrowding,
  keylessAt,
  laneOf,
  runInTurn,
} from './event-loop.js';
import { afterNewConnections, noteNewConnection } from './new-connections.js';

let now = 0;
beforeAll(() => void jest.spyOn(performance, 'now').mockImplementation(() => now));
afterAll(() => void jest.restoreAllMocks());

test('work that one lane spreads over many requests leaves each pass to the others too', async () => {
  let done = 0;
  const requests = Array.from({ length: 30 }, () =>
    runInTurn('a', () => {
      now += 4;
      done++;
    }),
  );
  for (let before = 0; before < 30; await nextPass()) {
    expect(done - before).toBeLessThanOrEqual(3);
    expect(runInTurn(`other ${now++}`, () => 'at once')).toBe('at once');
    before = done;
  }
  await Promise.all(requests);
});

test('a long list is worked through over many passes, in order', async () => {
  let seen = 0;
  const numbers = Array.from({ length: 30 }, (_, n) => n);
  const even = filterInTurns('list', numbers, (n) => ((now += 4), seen++, n % 2 === 0));
  for (let before = 0; before < 30; await nextPass()) {
    expect(seen - before).toBeLessThanOrEqual(6);
    before = seen;
  }
  expect(await even).toEqual(numbers.filter((n) => n % 2 === 0));
});

test("an account's test mode has no slice of its own", async () => {
  const account = newId();
  void runInTurn(account, () => (now += 20));
  const later = runInTurn(testAccountOf(account), () => 'done');
  expect(later).not.toBe('done');
  expect(await later).toBe('done');
});

test('a named caller is its own lane', () => {
  expect(['console', 'feedback'].map(laneOf)).toEqual(['console', 'feedback']);
});

test.each([1, 3])(
  '%i busy lanes sit passes out while connections arrive, but not for ever',
  async (lanes) => {
    let steps = 0;
    const work = Array.from({ length: 20 * lanes }, (_, n) =>
      runInTurn(`busy ${n % lanes}`, () => ((now += 10), steps++)),
    );
    for (let pass = 0; pass < 500; pass++) {
      now++;
      noteNewConnection();
      await nextPass();
    }
    expect(steps / lanes).toBeGreaterThan(2);
    expect(steps / lanes).toBeLessThan(10);
    await Promise.all(work);
  },
);

test('keyless callers share one slice, in which their doors take turns', async () => {
  const done = [];
  const step = (door) => runInTurn(keylessAt(door), () => ((now += 4), done.push(door)));
  const floods = ['a', 'b', 'c'].flatMap((door) => Array.from({ length: 20 }, () => step(door)));
  const single = step('quiet');
  for (let before = 0; before < 61; await nextPass()) {
    expect(done.length - before).toBeLessThanOrEqual(3);
    before = done.length;
  }
  await Promise.all([...floods, single]);
  expect(done.indexOf('quiet')).toBeLessThan(7);
});

test('a lane whose steps are short sits no pass out while connections arrive', async () => {
  let steps = 0;
  const work = (async () => {
    for (; steps < 20; steps++) {
      await runInTurn('light', () => undefined);
      // Other lanes use up the pass.
      await new Promise((resolve) => setImmediate(() => resolve((now += 15))));
    }
  })();
  for (let pass = 0; pass < 60; pass++) {
    noteNewConnection();
    await nextPass();
  }
  expect(steps).toBe(20);
  await work;
});

test('statements leave most passes to a burst of connections, and otherwise go at once', async () => {
  let sent = 0;
  const transaction = (async () => {
    for (; sent < 50; sent++) await Promise.all([afterNewConnections(), nextPass()]);
  })();
  for (let pass = 0; pass < 200; pass++) {
    now++;
    noteNewConnection();
    await nextPass();
  }
  expect(sent).toBeGreaterThan(5);
  expect(sent).toBeLessThan(25);
  await transaction;
  expect(afterNewConnections()).toBeUndefined();
});

test('a long step is followed by a rest of several passes', async () => {
  void runInTurn('b', () => (now += 4000));
  let resumed = false;
  const next = runInTurn('b', () => (resumed = true));
  for (let pass = 0; pass < 3; pass++) await nextPass();
  expect(resumed).toBe(false);
  await next;
});

test.each([
  ['another account', () => newId(), true],
  ['only its own test mode', testAccountOf, false],
])(
  'a backlog rests only for a neighbour, with work in hand for %s',
  async (_, otherOf, leavesPasses) => {
    const account = newId();
    const other = otherOf(account);
    countWork(other, 1);
    let steps = 0;
    let passes = 0;
    for (let n = 0; n < 6; n++) void runInTurn(account, () => ((now += 30), steps++));
    for (; steps < 6; passes++) await nextPass();
    countWork(other, -1);
    expect(passes > 12).toBe(leavesPasses);
    expect([isCrowding(account), isCrowding(newId())]).toEqual([leavesPasses, false]);
  },
);

test("a caller's steps of a lower rank go first", async () => {
  const done = [];
  void runInTurn('ranked', () => (now += 10));
  await Promise.all([1, 1, 0].map((rank) => runInTurn('ranked', () => done.push(rank), rank)));
  expect(done).toEqual([0, 1, 1]);
});

test("a lane's slice is not used up by the time that another lane takes", () => {
  const done = [];
  void runInTurn('uploading', () => done.push('first piece'));
  void runInTurn('heavy', () => (now += 30));
  void runInTurn('uploading', () => done.push('second piece'));
  void runInTurn('heavy', () => done.push('more of the other'));
  expect(done).toEqual(['first piece', 'second piece']);
});

test('what a step sets going counts against its slice', () => {
  const done = [];
  void runInTurn('parsing', () => done.push('first'));
  now += 10;
  void runInTurn('parsing', () => done.push('second'));
  expect(done).toEqual(['first']);
});
