import fc from 'fast-check';
import { getAlpha2Codes } from 'i18n-iso-countries';
import { addressLines } from './address-lines.js';
import { readAddress } from './address.dto.js';
import { checkAddress } from './check-address.js';
import { countryOf } from './countries.js';
import { keysOf } from './keys.js';
import { ADDRESS_PARTS } from './postal-address.js';

const ann = {
  name: 'Ann Lee',
  addressLine1: '1 Main St',
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
};
const check = (changes: object): any => checkAddress({ ...ann, ...changes });

describe('postal codes', () => {
  test.each([
    ['US', 'VT', '5055', '05055', true],
    ['US', 'PR', '901', '00901', true],
    ['US', 'VT', '50551234', '05055-1234', true],
    ['US', 'VT', '5055.0', '05055', true],
    ['US', 'TX', '78,701', '78701', true],
    ['US', 'TX', '787011234', '78701-1234', false],
    ['US', 'TX', '78701-', '78701', false],
    ['US', 'VT', '5055-', '05055', true],
    ['CH', null, '8001', '8001', false],
    ['CH', null, 'CH-8001', '8001', false],
    ['DE', null, '1067', '01067', true],
    ['DE', null, 'D-80331', '80331', false],
    ['GB', null, 'sw1a2aa', 'SW1A 2AA', false],
    ['CA', 'Ontario', 'k1a0b1', 'K1A 0B1', false],
  ])('%s %s %s is %s', (country, state, postalCode, expected, repaired) => {
    const { address, repair } = check({ country, state, postalCode });
    expect(address.postalCode).toBe(expected);
    expect(repair).toEqual(
      repaired ? { field: 'postalCode', from: postalCode, to: expected } : undefined,
    );
  });

  test.each([
    ['US', 'TX', '7870'],
    ['US', 'WA', '6000'],
    ['US', 'VT', '2134'],
    ['PR', null, '78701'],
    ['CH', null, '800'],
    ['DE', null, 'A-1010'],
  ])('%s %s %s is not guessed at', (country, state, postalCode) => {
    expect(check({ country, state, postalCode }).field).toBe('postalCode');
  });

  test("another state's ZIP code draws a warning", () => {
    expect(check({ state: 'MI', postalCode: '20121' }).warning.message).toMatch(/not usual in MI/);
  });
});

test.each([null, 'Bayern'])('München with state %s is never a US address', (state) => {
  expect(check({ city: 'München', state, postalCode: '80331' }).message).toMatch(
    /country.*defaultCountry/,
  );
});

test.each(['U.S.A.', 'United States of America', 'us', 'États-Unis'])('%s is the US', (country) => {
  expect(check({ country, state: 'vermont' }).address).toMatchObject({
    country: 'US',
    state: 'VT',
  });
});

test.each([
  ['US', 'Mass.', '2110', 'US MA 02110'],
  ['US', 'W. Va.', '25301', 'US WV 25301'],
  ['United States (US)', 'TX - Texas', '78701', 'US TX 78701'],
  ['Puerto Rico', null, '901', 'US PR 00901'],
  ['GU', 'Guam', '96910', 'US GU 96910'],
  ['D', null, '1067', 'DE  01067'],
  ['A', null, 'A-1010', 'AT  1010'],
])('%s, %s %s is %s', (country, state, postalCode, expected) => {
  const { address } = check({ country, state, postalCode });
  expect([address.country, address.state, address.postalCode].join(' ')).toBe(expected);
});

test('two names in one cell must agree', () => {
  expect(check({ state: 'VT - Texas' }).field).toBe('state');
  expect(check({ country: 'Georgia (US)' }).field).toBe('country');
});

test('a refusal names the field where it sits in the body', () => {
  expect(() => readAddress({ ...ann, city: ' ' }, 'returnAddress')).toThrow(
    'returnAddress.city is missing',
  );
});

test('a decomposed name is stored composed', () => {
  expect(check({ name: 'Đường Nguyễn'.normalize('NFD') }).address.name).toBe(
    'Đường Nguyễn'.normalize(),
  );
});

test('any text gives a fault, or an address that reads the same again', () => {
  const changes = fc.dictionary(fc.constantFrom(...ADDRESS_PARTS), fc.string({ unit: 'binary' }), {
    maxKeys: 2,
  });
  fc.assert(
    fc.property(changes, (changed) => {
      const { address, field } = check(changed);
      if (address) expect(check(address).address).toEqual(address);
      else expect(ADDRESS_PARTS).toContain(field);
    }),
    { seed: 1, numRuns: 300 },
  );
});

describe('keys', () => {
  const keys = (addressLine1: string, changes = {}) =>
    keysOf(check({ addressLine1, ...changes }).address);

  test.each([
    ['1 Main St', '1 MAIN STREET.'],
    ['1 N Main St Apt 2', '1 North Main Street\n#2'],
    ['PO Box 7', 'P.O. Box 7'],
    ['Hauptstraße 5', 'Hauptstr. 5'],
  ])('%j is %j', (one, other) =>
    expect(keys(one)).toEqual(keys(other, { postalCode: '05055-1234' })),
  );

  test.each([
    ['1 Main St', '1 Main St Apt 2'],
    ['1-23 Main St', '12-3 Main St'],
    ['1 N Main St', '1 S Main St'],
  ])('%j is not %j', (one, other) => expect(keys(one).addressKey).not.toBe(keys(other).addressKey));
});

describe('layout', () => {
  const lines = (changes: object, from: string) =>
    addressLines(check({ company: 'Acme', ...changes }).address, from).join('|');

  test.each([
    [{}, 'US', 'Ann Lee|Acme|1 Main St|Norwich, VT 05055'],
    [{}, 'DE', 'Ann Lee|Acme|1 Main St|Norwich, VT 05055|UNITED STATES'],
    [
      { country: 'DE', city: 'München', state: 'Bayern', postalCode: '80331' },
      'DE',
      'Acme|Ann Lee|1 Main St|80331 München',
    ],
    [
      { country: 'CH', city: 'Zürich', postalCode: '8001' },
      'CH',
      'Acme|Ann Lee|1 Main St|8001 Zürich',
    ],
    [
      { country: 'UK', city: 'London', postalCode: 'SW1A 2AA' },
      'US',
      'Ann Lee|Acme|1 Main St|London|SW1A 2AA|UNITED KINGDOM',
    ],
  ])('%j from %s', (changes, from, expected) => expect(lines(changes, from)).toBe(expected));

  test('no country drops a part that delivery needs', () => {
    const parts = {
      name: 'Name',
      company: 'Firm',
      addressLine1: 'One',
      addressLine2: 'Two',
      city: 'Town',
      postalCode: '999',
    };
    for (const code of Object.keys(getAlpha2Codes())) {
      const text = addressLines(
        { ...parts, state: null, country: countryOf(code).code },
        'US',
      ).join('\n');
      expect([code, Object.values(parts).filter((part) => !text.includes(part))]).toEqual([
        code,
        [],
      ]);
    }
  });
});
