import fc from 'fast-check';
import { entryKeysOf, keysOf } from '../address/keys.js';
import { rowNamesPerson } from '../erasure/erase-rejected-rows.js';
import { isSamePerson } from './is-same-person.js';
import { Likeness, plainerEntryKeys } from './likeness.js';

const ANN = {
  name: 'Ann Lee',
  company: null,
  addressLine1: '1 Main St',
  addressLine2: null,
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
  country: 'US',
};
const GERMAN = { country: 'DE', state: null, postalCode: '60311', city: 'Frankfurt' };
const IRISH = { country: 'IE', state: null, postalCode: '', city: 'Cork' };

const named = (name: string) => ({ name });
const at = (lines: string) => {
  const [addressLine1, addressLine2 = null] = lines.split('|');
  return { addressLine1, addressLine2 };
};

/** As the database would find it: by a shared key first, and then by comparing. */
function stops(entry: object, recipient: object, scope: any = 'person') {
  const [one, other] = [entry, recipient].map((changes) => new Likeness({ ...ANN, ...changes }));
  const keys = one.lookupKeys('account', scope);
  const isFound = other.lookupKeys('account', scope).some((key) => keys.includes(key));
  return isFound && other.isStoppedBy(one, scope);
}
const eitherWay = (one: object, other: object, scope?: string) => [
  stops(one, other, scope),
  stops(other, one, scope),
];
const pairs = (table: string) =>
  table.split(/\s*(?:;|\n)\s*/).map((pair) => pair.split(/ [=≠] /) as [string, string]);

describe('a do-not-mail entry', () => {
  test.each([
    ...`Ann M Lee; Mrs. Ann Lee; A. Lee; Lee, Ann; LEE ANN; Lee A; Lee, Ann M.; Ms Lee; Anne Lee
      Dr Ann Lee, PhD; Ann Lee-Smith; Ann Smith-Lee; Mary Ann Lee; Estate of Ann Lee; A M Lee
      Ann & Bob Lee; Bob and Ann Lee; Lee, Bob & Ann; Mr & Mrs Lee; Mr and Mrs Bob Lee
      Bob Smith & Ann Lee; Ann Lee / Bob Smith; The Lee Family; A & B Lee; Annie Lee
      The Lees; A Lee, MBA`
      .split(/\s*[;\n]\s*/)
      .map((name) => ['Ann Lee', name]),
    ...pairs(`Jürgen Müller = Juergen Mueller; Jürgen Müller = Herrn Dr. J. Muller
      Søren Ågård = Soeren Aagaard; Łukasz Weiß = Lukasz Weiss; Ann O'Brien = A. OBrien
      Ann Mc Donald = A McDonald; Robert Lee = Bob Lee; Christopher Lee = Chris Lee Jr.
      Jan van der Berg = J. Berg; Berg, Jan van der = Dhr. J. van der Berg; Ann Le = Mrs A Le
      María García López = M. García; Ana Ruiz = Luis y Ana Ruiz; Eva Roth = Familie Roth
      山田 太郎 = 太郎 山田; 山田太郎 = 山田 太郎 様; Пётр Иванов = Иванов Петр`),
  ])('for %j stops %j, and the other way round', (one, other) =>
    expect(eitherWay(named(one), named(other))).toEqual([true, true]),
  );

  test.each(
    pairs(`Ann Lee ≠ Bob Lee; Ann Lee ≠ Andrew Lee; Ann Lee ≠ B. Lee; Ann Lee ≠ Ann Smith
      Ann Lee ≠ Bob A. Lee; Ann M Lee ≠ Bob M Lee; Mrs Ann Lee ≠ Mr A Lee; Mrs Lee ≠ Mr Lee
      Ann Lee ≠ Bob & Carol Lee; Ann Lee ≠ Bob E Lee; Ann Lee ≠ Current Resident
      Ann Lee ≠ Lee Smith; A Lee ≠ A Smith; Tenant 1 ≠ Tenant 12; 山田 太郎 ≠ 山田 花子
      Jan van der Berg ≠ Piet van der Berg; Juan García López ≠ María García López`),
  )('for %j lets %j through', (one, other) =>
    expect(eitherWay(named(one), named(other))).toEqual([false, false]),
  );

  describe.each(['person', 'address'])('of scope %s', (scope) => {
    test.each(
      pairs(`1 Main St|Apt 2 = Apt 2|1 Main St; 1 Main St Apt 2 = Apt 2 1 Main Street
        1 Main St|Apt 2 = 1 Main St; 1 Main St #2B = Unit 2-B, 1 Main St; 1 Main St = 1 Main
        1 Main St|2 = 1 Main St Apt. No. 2; 1 N Main St = 1 Main St North; 1 N Main St = 1 Main St
        1 Main St = c/o Acme|1 Main St; 1 Main St|2nd Floor = 1 Main St Fl 2; One Main St = 1 Main St
        12 Fifth Ave = 12 5th Avenue; 12a High St = 12 A High St; 12a High St = 12 High St
        PO Box 7 = P.O. Box 7; Post Office Box 7 = 1 Main St|PO Box 7; 3 Mtn Rd = 3 Mountain Road
        9 MLK Blvd = 9 Martin Luther King Boulevard; Hauptstraße 5 = Haupt Str. 5|Whg. 3
        Mühlenweg 5 = Muehlenweg 5; Calle Mayor, 5 = C/ Mayor 5; 5, rue Haute = 5 bis rue Haute
        Rose Cottage|Mill Lane = Rose Cottage, 4 Mill Ln; 12-14 High St = 12 High St
        1 Main St Apt B = 1 Main St|B; 1 Main St Apt E = 1 Main St #E
        3 Twelfth St = 3 12th St; Marienplatz 5 = Marien Pl. 5; Długa 5 m. 2 = ul. Długa 5 lok. 2
        15 rue Main = 15 Main St; 1 Penn Ave = 1 Pennsylvania Ave`),
    )('at %j stops %j', (one, other) =>
      expect(eitherWay(at(one), at(other), scope)).toEqual([true, true]),
    );

    test.each(
      pairs(`1 Main St ≠ 11 Main St; 1 Main St ≠ 1 Elm St; 1 Main St ≠ 1 Main Ave
        1 N Main St ≠ 1 S Main St; 1 Main St Apt 2 ≠ 1 Main St Apt 3; 1 Main St Apt 2 ≠ 2 Main St
        1 Main St Apt 2 ≠ 2 Main St Apt 1; 1 Main St #2A ≠ 1 Main St #2B; 12a High St ≠ 12b High St
        PO Box 7 ≠ PO Box 8; PO Box 1 ≠ 1 Main St; 12 5th Ave ≠ 12 6th Ave; 1 1/2 Main St ≠ 2 Main St
        Rose Cottage|Mill Lane ≠ Ivy Cottage|Mill Lane; Rose Court|1 Elm St ≠ Rose Court|2 Elm St
        Hauptstraße 5 ≠ Bahnhofstraße 5; 銀座1-2-3 ≠ 銀座3-2-1; 1 Main St Apt A ≠ 1 Main St Apt E
        1 North St ≠ 1 Main St; 1 A St ≠ 1 B St; 1 Main St|2 ≠ 2 Main St; 1 Court St ≠ 1 Main St
        12 Park Ave ≠ 12 Parker Ave; PO Box 12 ≠ 12 Boxwood Ln; Bergstraße 5 ≠ Bergmannstraße 5
        Ленина, д. 5, кв. 2 ≠ Ленина, д. 2, кв. 5`),
    )('at %j lets %j through', (one, other) =>
      expect(eitherWay(at(one), at(other), scope)).toEqual([false, false]),
    );

    test.each([
      [{}, { postalCode: '05055-1234', city: 'Norwich Center' }, true],
      [GERMAN, { ...GERMAN, city: 'Frankfurt am Main' }, true],
      [IRISH, { ...IRISH, postalCode: 'T12 X70A', city: 'Cork City' }, true],
      [
        { country: 'AU', ...at('2/15 High St') },
        { country: 'AU', ...at('15 High St|Unit 2') },
        true,
      ],
      [{ country: 'AU', ...at('2/15 High St') }, { country: 'AU', ...at('2 High St') }, false],
      [{}, { postalCode: '05401', city: 'Burlington' }, false],
      [IRISH, { ...IRISH, city: 'Galway' }, false],
    ])('in %j, against %j: %s', (one, other, stopped) =>
      expect(eitherWay(one, other, scope)).toEqual([stopped, stopped]),
    );
  });

  test.each([
    [{}, { name: 'Acme', ...at('Attn: Ann Lee|1 Main St') }, true],
    [{}, { name: 'Bob Ray', ...at('Ann Lee|1 Main St') }, true],
    [{}, { name: 'Bob Ray', ...at('c/o Ann Lee|1 Main St') }, false],
    [at('Rose Court|1 Main St'), { name: 'Bob Ray', ...at('Rose Court|1 Main St') }, false],
    [{ name: '', company: 'Acme Inc' }, { company: 'ACME LLC' }, true],
    [{ name: '', company: 'Acme Inc' }, { company: 'Bolt Inc' }, false],
    [{ company: 'Acme' }, { name: 'Bob Ray', company: 'Acme' }, false],
    [{ country: 'FR', name: 'Luc Roy' }, { country: 'FR', name: 'M. Roy' }, true],
    [{ name: 'Luc Roy' }, { name: 'M. Roy' }, false],
  ])('for %j, against %j: %s', (entry, recipient, stopped) =>
    expect(stops(entry, recipient)).toBe(stopped),
  );

  test('has few keys, whatever its text, and stops itself', () => {
    const word = fc.stringMatching(/^[a-zé0-9&,#/-]{1,6}$/);
    const text = fc.array(word, { maxLength: 25 }).map((words) => words.join(' '));
    fc.assert(
      fc.property(text, text, (name, line) => {
        const entry = { name: `Ann ${name} Lee`, addressLine1: `1 Main St`, addressLine2: line };
        const keys = new Likeness({ ...ANN, ...entry }).lookupKeys('account', 'person');
        expect(keys.length).toBeLessThanOrEqual(60);
        expect(stops(entry, entry)).toBe(true);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('keeps the hashes that the first release stored', () => {
    expect(entryKeysOf({ ...ANN, name: 'Zoë Lee', ...at('1 N Main Street|Apt #2') })).toEqual({
      address: '3b6037abbcaa4547fc2a55b56482cce7',
      person: '7cce201abdd67d1193605e47373dc717',
    });
  });

  test.each([
    [{ name: 'Mrs Ann M Lee', ...at('Apt 2|1 Main Street') }, true],
    [{ name: 'Lee, Ann' }, true],
    [{ name: 'Bob Lee' }, false],
  ])('once erased, is among the plainer spellings of %j: %s', (changes, found) =>
    expect(plainerEntryKeys({ ...ANN, ...changes }).includes(entryKeysOf(ANN).person)).toBe(found),
  );
});

describe('dedupe', () => {
  const merges = (one: object, other: object) =>
    keysOf({ ...ANN, ...one }).personKey === keysOf({ ...ANN, ...other }).personKey;

  test.each(
    pairs(`Ann Lee = ANN LEE.; José García = Jose Garcia; Mary-Ann O'Neil = Mary Ann ONeil
      山田 太郎 = 山田太郎; Nguyễn Văn Hùng = NGUYỄN VĂN HÙNG`),
  )('merges %j with %j', (one, other) => expect(merges(named(one), named(other))).toBe(true));

  test.each(
    pairs(`Mr J Smith ≠ Mrs A Smith; Mr J Smith ≠ Mrs J Smith; John Smith ≠ John Smith Jr
      Li Nan ≠ Lin An; Nguyễn Văn Hùng ≠ Nguyễn Văn Hưng; Lê Bình ≠ Lê Bính; Ann Lee ≠ A Lee
      राम शर्मा ≠ रमा शर्मा; かとう ≠ がとう; Ann Lee ≠ Ann M Lee`),
  )('keeps %j and %j', (one, other) => expect(merges(named(one), named(other))).toBe(false));

  test('keeps one department of two companies', () => {
    const payable = (company: string) => ({ name: 'Accounts Payable', company });
    expect(merges(payable('Acme'), payable('Globex'))).toBe(false);
    expect(merges(payable('Acme, Inc.'), payable('ACME INC'))).toBe(true);
  });
});

test.each([
  [{}, { name: 'ANN LEE', company: 'Acme' }, true],
  [{}, { name: 'Mrs. Ann Lee' }, true],
  [{}, { name: 'A. Lee' }, false],
  [{}, { name: 'Ann M Lee' }, false],
  [{}, { name: 'Ann & Bob Lee' }, false],
  [{ name: 'J Smith' }, { name: 'Mrs J Smith' }, false],
  [{ name: 'Mr Sam Lee' }, { name: 'Mrs Sam Lee' }, false],
  [{ company: 'Acme' }, { company: 'Globex' }, false],
])('erasing %j takes %j: %s', (one, other, taken) =>
  expect(isSamePerson({ ...ANN, ...one }, { ...ANN, ...other })).toBe(taken),
);

test.each([
  ['Lee|Ann|1 Main Street|Norwich', true],
  ['Ann Lee|3 Lee St|05055', true],
  ['Ann Smith|3 Lee St|05055', false],
])('erasing Ann Lee takes the rejected row %j: %s', (row, taken) =>
  expect(rowNamesPerson(ANN, row.replaceAll('|', '\n'))).toBe(taken),
);
