import fc from 'fast-check';
import { readReference, signReference } from './references.js';

const references = fc.record({ emailId: fc.uuid(), round: fc.nat(999_999_999) });
const options = { seed: 14, numRuns: 200 };

test('a reference fits a local part, and reads back in any case', () => {
  fc.assert(
    fc.property(references, (reference) => {
      const signed = signReference('secret', reference);
      expect(signed).toMatch(/^[\w-]{1,64}$/);
      expect(readReference('secret', `${signed}@example.test`.toUpperCase())).toEqual(reference);
    }),
    options,
  );
});

test('another secret, or any changed digit, makes it forged', () => {
  fc.assert(
    fc.property(references, fc.nat(), (reference, position) => {
      const signed = signReference('secret', reference);
      const at = position % signed.length;
      fc.pre(signed[at] !== '-');
      const changed = [...signed].with(at, signed[at] === '1' ? '2' : '1').join('');
      expect(readReference('secret', changed)).toBe('forged');
      expect(readReference('secret', `${signed}0`)).toBeUndefined();
      expect(readReference('another', signed)).toBe('forged');
    }),
    options,
  );
});

test('the format is the one that mail in flight carries', () => {
  const reference = { emailId: '019b7c2e-6f10-7a3c-9d54-1f2e3d4c5b6a', round: 2 };
  expect(signReference('secret', reference)).toBe(
    '019b7c2e6f107a3c9d541f2e3d4c5b6a-2-7386665552f8ad64e6e2',
  );
  expect(readReference('secret', reference.emailId)).toBeUndefined();
});
