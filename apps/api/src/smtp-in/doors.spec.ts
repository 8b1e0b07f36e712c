import { setImmediate as nextPass } from 'node:timers/promises';
import { Doors } from './doors.js';

const FLEET = Array.from({ length: 300 }, (_, n) => `2001:db8::${n.toString(16)}`);
const OTHER = '192.0.2.1';

let now = 0;
beforeEach(() => void jest.spyOn(performance, 'now').mockImplementation(() => now));
afterEach(() => void jest.restoreAllMocks());

/** How many of the crowd's steps, each a whole slice, run before that of a client who came last in it. */
async function stepsAheadOfOther(doors: Doors, crowd: string[]) {
  let served = 0;
  const visits = crowd.map((address) => doors.enter(address));
  const other = doors.enter(OTHER);
  for (const visit of visits) visit.run(() => ((now += 10), served++));
  const ahead = await new Promise<number>((done) => other.run(() => done(served)));
  while (served < crowd.length) await nextPass();
  return ahead;
}

test.each([
  ["one account's hosts", (doors: Doors, host: string) => doors.noteLogin(host, 'fleet')],
  ['hosts that never log in', (doors: Doors, host: string) => doors.noteLeftWithoutLogin(host)],
])('%s share one turn, so a new address does not wait for them all', async (_, learn) => {
  const doors = new Doors();
  for (const host of FLEET) learn(doors, host);
  expect(await stepsAheadOfOther(doors, FLEET)).toBeLessThanOrEqual(3);
});

test('an address that has logged in does not wait for new ones, even after a failure of its own', async () => {
  const doors = new Doors();
  doors.noteLogin(OTHER, 'other');
  doors.noteLeftWithoutLogin(OTHER);
  for (const host of FLEET.slice(150)) doors.noteLeftWithoutLogin(host);
  expect(await stepsAheadOfOther(doors, FLEET)).toBeLessThanOrEqual(4);
});

test("a new address does not wait for all of another new address's burst", async () => {
  const burst = FLEET.map(() => '192.0.2.2');
  expect(await stepsAheadOfOther(new Doors(), burst)).toBeLessThan(30);
});
