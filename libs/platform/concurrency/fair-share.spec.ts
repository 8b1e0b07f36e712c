import fc from 'fast-check';
import { FairShare } from './fair-share.js';

const fill = (share: FairShare, lane: string) => {
  while (share.hasRoom(lane)) share.add(lane, 1);
  return share.heldBy(lane);
};

test('each lane gets half of what the earlier ones left', () => {
  const share = new FairShare({ size: 9 });
  expect(['a', 'b', 'c', 'd', 'e'].map((lane) => fill(share, lane))).toEqual([5, 2, 1, 1, 0]);
});

test('a lane gets its guaranteed part whatever the others hold', () => {
  const share = new FairShare({ size: 10, guaranteed: 2 });
  share.add('a', 100);
  expect(fill(share, 'b')).toBe(2);
});

test('a lane that finds no room in time gets a 503, and holds nothing for it', async () => {
  const share = new FairShare({ size: 2, waitMs: 1 });
  fill(share, 'a');
  await expect(share.take('a')).rejects.toMatchObject({ status: 503 });
  share.giveBack('a');
  expect(share.total).toBe(0);
});

test('all work is done, in order within a lane, and within the size and the half', async () => {
  const lanes = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 40 });
  const holds = fc.asyncProperty(fc.integer({ min: 1, max: 9 }), lanes, async (size, asked) => {
    const share = new FairShare({ size });
    const last = {};
    const work = async (lane: string, index: number) => {
      expect(share.total).toBeLessThanOrEqual(size);
      expect(share.heldBy(lane)).toBeLessThanOrEqual(Math.ceil(size / 2));
      expect(index).toBeGreaterThan(last[lane] ?? -1);
      last[lane] = index;
    };
    await Promise.all(asked.map((lane, index) => share.run(lane, () => work(lane, index))));
    expect(share.total).toBe(0);
  });
  await fc.assert(holds, { seed: 1 });
});
