import fc from 'fast-check';
import { letterText } from '../../../../test/support/letter-text.js';
import { readList, rowOf, workbook } from '../../../../test/support/list-files.js';

const HEADER = 'Name,Address,City,State,ZIP,Country,Due,Owed';
const ANN = 'Ann Lee,1 Main St,Norwich,VT,05055,US';
const LOCALES = 'en-US en-GB de-DE de-CH fr-FR es-ES it-IT nl-NL pt-BR pl-PL sv-SE ja-JP'.split(
  ' ',
);
const BODY = '{{ due | date: "%Y-%m-%d" }} {{ owed | times: 100 | number: 0 | remove: "," }}';
const DAY_MS = 86_400_000;

const printed = ({ fields, meanings }, body = BODY) => letterText(body, fields, { meanings });
/** A spreadsheet's day 25569 is 1 January 1970. */
const dateOf = (serial: number) => new Date((serial - 25_569) * DAY_MS);

const invoices = fc.array(
  fc.record({
    serial: fc.integer({ min: 36_526, max: 50_000 }),
    cents: fc.oneof(
      fc.integer({ min: -1e9, max: 1e9 }),
      fc.nat(9999).map((whole) => whole * 100),
    ),
  }),
  { minLength: 1, maxLength: 4 },
);

async function expectToSurvive(content, locale: string, given: { serial; cents }[]) {
  const { rows } = await readList(content, { defaultCountry: locale.slice(3) });
  expect(rows.map((row) => printed(row))).toEqual(
    given.map(({ serial, cents }) => `${dateOf(serial).toISOString().slice(0, 10)} ${cents}`),
  );
}

test('dates and amounts in CSV survive import and printing, as each country writes them', () => {
  const dateStyle = fc.constantFrom<Intl.DateTimeFormatOptions>(
    {},
    { dateStyle: 'medium' },
    { dateStyle: 'long' },
    { dateStyle: 'full' },
  );
  const amountStyle = fc.constantFrom<Intl.NumberFormatOptions>(
    {},
    { minimumFractionDigits: 2, useGrouping: false },
    { style: 'currency', currency: 'EUR' },
    { style: 'currency', currency: 'USD', currencySign: 'accounting' },
  );
  const locale = fc.constantFrom(...LOCALES);
  return fc.assert(
    fc.asyncProperty(locale, dateStyle, amountStyle, invoices, (locale, date, amount, given) => {
      const lines = given.map(({ serial, cents }) => {
        const due = dateOf(serial).toLocaleDateString(locale, { ...date, timeZone: 'UTC' });
        return `${ANN},"${due}","${(cents / 100).toLocaleString(locale, amount)}"`;
      });
      return expectToSurvive([HEADER, ...lines].join('\n'), locale, given);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('dates and amounts in XLSX survive import and printing, whatever their formats show', () => {
  const formats = fc.tuple(
    fc.constantFrom<string | number>(14, 15, 17, 22, 'mm/dd/yy', 'dd.mm.yyyy'),
    fc.constantFrom<string | number>(0, 1, 3, 4, 9, 11, 44, '#,##0,"k"'),
  );
  const locale = fc.constantFrom(...LOCALES);
  return fc.assert(
    fc.asyncProperty(locale, formats, fc.boolean(), invoices, (locale, formats, is1904, given) => {
      const rows = given.map(({ serial, cents }) => {
        const stored = [serial - (is1904 ? 1462 : 0), (cents / 100).toPrecision(17)];
        return rowOf(
          ANN,
          stored.map((value, at) => `<c s="${at + 1}"><v>${value}</v></c>`).join(''),
        );
      });
      const properties = `<workbookPr date1904="${is1904}"/>`;
      const content = workbook({ A: rowOf(HEADER) + rows.join('') }, { formats, properties });
      return expectToSurvive(content, locale, given);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test('a failed formula stops a letter that reads it, and a placeholder is empty', async () => {
  const { rows } = await readList(`${HEADER}\n${ANN},N/A,#DIV/0!`);
  expect(printed(rows[0], '{{ due | default: "Nothing" }} is owed')).toBe('Nothing is owed');
  expect(() => printed(rows[0], '{{ owed | default: 0 }}')).toThrow(/owed has no value.*#DIV\/0!/);
});
