import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { fingerprintInTurns, fingerprintOf, hasLongList } from './fingerprint.js';

const reversed = (value) => {
  if (Array.isArray(value)) return value.map(reversed);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([name, field]) => [name, reversed(field)]),
  );
};

test('the order of fields does not matter', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (body) => fingerprintOf(body) === fingerprintOf(reversed(body))),
    { seed: 1 },
  );
});

test('bodies made of the encoding’s own punctuation match only when they are equal', () => {
  const text = fc.string({ unit: fc.constantFrom(...'"1:;[]{}'), maxLength: 2 });
  const { body } = fc.letrec((tie) => ({
    body: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(text, fc.constantFrom(1, 11, null, true, 'null', 'true')),
      fc.array(tie('body'), { maxLength: 3 }),
      fc.dictionary(text, tie('body'), { maxKeys: 2, noNullPrototype: true }),
    ),
  }));
  const seen = new Map();
  for (const sample of fc.sample(body, { seed: 1, numRuns: 20_000 })) {
    const print = fingerprintOf(sample);
    if (seen.has(print) && !isDeepStrictEqual(seen.get(print), sample))
      expect(seen.get(print)).toEqual(sample);
    seen.set(print, sample);
  }
  expect(seen.size).toBeGreaterThan(5000);
});

test('long texts that differ in their last letter differ', () => {
  const long = 'a'.repeat(20_000);
  expect(fingerprintOf([`${long}a`])).not.toBe(fingerprintOf([`${long}b`]));
});

test('a body with a long list has the same fingerprint in steps as at once', async () => {
  const holds = fc.asyncProperty(fc.jsonValue(), fc.jsonValue(), async (other, item) => {
    const numbers = Array(600).fill(1);
    const body = { z: other, list: [...Array(600).fill('é'), item], numbers, a: undefined };
    expect(hasLongList(body)).toBe(true);
    expect(await fingerprintInTurns(body, 'lane')).toBe(fingerprintOf(body));
  });
  await fc.assert(holds, { seed: 1, numRuns: 20 });
});

test('the stored form does not change', () => {
  expect(fingerprintOf({ to: ['a'], n: [1, 2] })).toBe(
    '2k5OYCLRYMKwy7AOenzDchoDfw8W+c91pH9pWsc+ufM=',
  );
});
