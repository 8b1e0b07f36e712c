import { setImmediate as nextPass } from 'node:timers/promises';
import { Door } from './door.js';

let now = 0;
beforeEach(() => void jest.spyOn(performance, 'now').mockImplementation(() => now));
afterEach(() => void jest.restoreAllMocks());

/** Connections that arrive together, each with one step that fills a slice. */
function arrive(door: Door, count: number) {
  const visits = Array.from({ length: count }, () => door.enter());
  const crowd = { visits, served: 0 };
  for (const visit of visits) visit.run(() => ((now += 10), crowd.served++));
  return crowd;
}

async function drain(crowd: ReturnType<typeof arrive>) {
  while (crowd.served < crowd.visits.length) await nextPass();
}

test('a connection that comes after a burst does not wait for it', async () => {
  const door = new Door('192.0.2.1');
  const burst = arrive(door, 300);
  while (burst.served < 30) await nextPass();
  const servedBefore = burst.served;
  const served = await new Promise<number>((done) => door.enter().run(() => done(burst.served)));
  expect(served - servedBefore).toBeLessThanOrEqual(1);
  await drain(burst);
});

test('logins rest as long as the line asks, longest in a burst, and not at all once it is long gone', async () => {
  const door = new Door('192.0.2.1');
  const { visits } = arrive(door, 1);
  expect(visits[0].loginRestMs()).toBe(0);

  const burst = arrive(door, 2000);
  const [ordinary, inBurst] = [burst.visits[0], burst.visits[1999]];
  expect([ordinary.loginRestMs(), inBurst.loginRestMs()]).toEqual([25, 200]);
  await drain(burst);
  // Those just served have yet to come back.
  expect(inBurst.loginRestMs()).toBeGreaterThan(0);
  now += 5000;
  expect(inBurst.loginRestMs()).toBe(0);
});
