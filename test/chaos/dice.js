import { hash } from 'node:crypto';

/** Numbers that depend only on the seed and the purpose. */
export function diceFor(seed, purpose) {
  let throws = 0;
  const fraction = () =>
    hash('sha256', `${seed} ${purpose} ${throws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  return {
    fraction,
    between: (low, high) => low + Math.floor(fraction() * (high - low + 1)),
    shuffled: (items) =>
      items
        .map((item) => ({ item, rank: fraction() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
