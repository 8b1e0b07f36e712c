import { LearnedRate, RecentCounts } from './learned-rate.js';

/** Sends `count` emails over 20 connections to a relay that takes `limitAt(time)` in any second. */
function simulate(count: number, limitAt: (now: number) => number) {
  const taken: number[] = [];
  const accepted = new RecentCounts();
  const rate = new LearnedRate((time) => accepted.since(time));
  let now = 10_000;
  let refusals = 0;
  while (taken.length < count) {
    now += rate.pauseLeftMs(now);
    const lesson = rate.takeLesson();
    if (lesson) rate.adopt(lesson, now);
    const perSecond = rate.perSecond(now);
    const together = perSecond === Infinity ? 20 : 1;
    for (let send = 0; send < together; send++) {
      if (now - (taken.at(-limitAt(now)) ?? 0) >= 1000) {
        taken.push(now);
        accepted.add(now, 1);
      } else {
        refusals++;
        rate.noteThrottled(now, 1);
      }
    }
    now += Math.max(1000 / perSecond, 1);
  }
  return { seconds: (now - 10_000) / 1000, refusals };
}

test.each([2, 14, 50, 300])('a limit of %i a second is found and kept to', (limit) => {
  const { seconds, refusals } = simulate(43 * limit, () => limit);
  expect(seconds).toBeLessThan(50);
  expect(refusals).toBeLessThan(30 + limit / 2);
});

test('a limit that is raised is found again, and one that is lowered too', () => {
  expect(simulate(10_000, (now) => (now < 20_000 ? 10 : 1000)).seconds).toBeLessThan(150);
  expect(simulate(2000, (now) => (now < 20_000 ? 100 : 10)).refusals).toBeLessThan(250);
});

test('throttling with nothing accepted teaches no rate', () => {
  const rate = new LearnedRate(() => 0);
  rate.noteThrottled(5000, 1);
  expect(rate.pauseLeftMs(5000)).toBe(1000);
  rate.adopt(rate.takeLesson(), 6000);
  expect(rate.perSecond(6000)).toBe(Infinity);
});
