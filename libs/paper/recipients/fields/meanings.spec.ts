import { readList, rowOf, workbook } from '../../../../test/support/list-files.js';

const HEADER = 'Name,Address,City,State,ZIP,Country';
const ANN = 'Ann Lee,1 Main St,Norwich,VT,05055,US';
const IN_LEEDS = 'Ann Lee,1 Mill Lane,Leeds,,LS1 4AP,GB';
const IN_BERLIN = 'Ann Lee,Hauptstraße 1,Berlin,,10115,DE';
const ann = {
  name: 'Ann',
  country: 'US',
  addressLine1: '1 Main St',
  city: 'Barre',
  state: 'VT',
  postalCode: '05641',
};
const unclear = (pattern: RegExp) => ({ unclear: expect.stringMatching(pattern) });

const csvOf = (values: string[], address = ANN) =>
  [`${HEADER},Value`, ...values.map((value) => `${address},"${value}"`)].join('\n');

/** The meaning of the first of a column's values, which `|` separates. */
async function firstOf(column: string, options = {}) {
  const { rows } = await readList(csvOf(column.split('|')), options);
  expect(rows[0].fields.value).toBe(column.split('|')[0].replace(/\s/g, ' '));
  return rows[0].meanings?.value;
}

describe('a date in text', () => {
  test.each([
    ['05/03/2027', 'GB', '2027-03-05'],
    ['05/03/2027', undefined, '2027-05-03'],
    ['05/03/2027|25/03/2027', undefined, '2027-03-05'],
    ['05/03/2027|03/25/2027', 'GB', '2027-05-03'],
    ['5.3.27', 'DE', '2027-03-05'],
    ['5. 3. 2027', 'CZ', '2027-03-05'],
    ['5-3-98 14:30', 'NL', '1998-03-05T14:30:00'],
    ['3/5/2027 12:05 AM', 'US', '2027-03-05T00:05:00'],
    ['2027/3/5', 'GB', '2027-03-05'],
    ['2027年3月5日', 'JP', '2027-03-05'],
    ['5-Mar-27', 'US', '2027-03-05'],
    ['Friday, March 5th, 2027', 'DE', '2027-03-05'],
    ['5. März 2027', 'US', '2027-03-05'],
    ['1er févr. 2027', 'FR', '2027-02-01'],
    ['mar, 6 de abril de 2027', 'ES', '2027-04-06'],
    ['5 listopada 2027', 'PL', '2027-11-05'],
    ['5. listopada 2027.', 'HR', '2027-10-05'],
  ])('%s in %s is %s', async (column, defaultCountry, date) => {
    expect(await firstOf(column, { defaultCountry })).toEqual({ date });
  });

  test.each([
    ['05/03/2027|25/03/2027|03/25/2027', {}, /"05\/03\/2027".*row 3.*row 4.*dateOrder/],
    ['05/03/2027', { defaultCountry: 'CA' }, /2027-03-05 or 2027-05-03.*dateOrder/],
    ['5.3.2027', {}, /dateOrder/],
    ['27/03/05', { defaultCountry: 'JP' }, /four digits/],
    [`5/5/${String(new Date().getFullYear() + 25).slice(2)}`, {}, /century/],
    ['25/03/2027', { dateOrder: 'mdy' }, /dateOrder mdy/],
    ['05/03/2027|25/03/2027', { dateOrder: 'mdy' }, /row 3.*dateOrder mdy/],
  ])('%s with %j is unclear', async (column, options, reason) => {
    expect(await firstOf(column, options)).toEqual(unclear(reason));
  });

  test.each(['31/02/2027', '5 Main St 2027', '1.2.3'])('%s is none', async (column) => {
    expect(await firstOf(column)).toBeUndefined();
  });

  test('dateOrder settles a column that is mixed, or silent', async () => {
    for (const column of ['05/03/2027', '05/03/2027|25/03/2027|03/25/2027']) {
      expect(await firstOf(column, { dateOrder: 'dmy' })).toEqual({ date: '2027-03-05' });
    }
  });

  test('the last row of a long file settles the first', async () => {
    const { rows } = await readList(csvOf([...Array(5000).fill('05/03/2027'), '25/03/2027']));
    expect(rows[0].meanings).toEqual({ value: { date: '2027-03-05' } });
  });

  test('the United States are not assumed against a recipient abroad or another column', async () => {
    const other = `${HEADER},Value,Since\n${ANN},05/03/2027,25/03/2020`;
    for (const content of [csvOf(['05/03/2027'], IN_LEEDS), other]) {
      expect((await readList(content)).rows[0].meanings.value).toEqual(unclear(/dateOrder/));
    }
  });
});

describe('an amount in text', () => {
  test.each([
    ['1,250', undefined, '1250'],
    ['1.250', 'DE', '1250'],
    ['1,250', 'DE', '1.25'],
    ['4.375', undefined, '4.375'],
    ['1.250|75,5', undefined, '1250'],
    ['1,250|12.50', 'DE', '1250'],
    ['1.250,50 €', 'US', '1250.5'],
    ['($1,250.50)', 'DE', '-1250.5'],
    ['-£75.00', 'GB', '-75'],
    ['75,00-', 'DE', '-75'],
    ['−1\u202f250,50\u00a0kr', 'SE', '-1250.5'],
    ["CHF 1'250.–", 'CH', '1250'],
    ['Fr. 1’250.50', 'CH', '1250.5'],
    ['1.250,-', 'US', '1250'],
    ['₹1,25,000.50', 'IN', '125000.5'],
    ['R$ 0,99', 'BR', '0.99'],
    ['$ -', 'US', '0'],
    ['2,5 %', 'FR', '0.025'],
    ['1.25050E+03', 'US', '1250.5'],
    ['１２５０．５０', 'JP', '1250.5'],
    ['$12,345,678,901,234,567.89', 'US', '12345678901234567.89'],
  ])('%s in %s is %s', async (column, defaultCountry, number) => {
    expect(await firstOf(column, { defaultCountry })).toEqual({ number });
  });

  test.each([
    ['1.250|1,5|2.5', 'US', /"1\.250" could be 1\.25 or 1250.*row 4.*row 3/],
    ['€1.250', 'US', /defaultCountry/],
    ['1.250', 'FR', /defaultCountry/],
    ['1,250', 'CH', /defaultCountry/],
  ])('%s in %s is unclear', async (column, defaultCountry, reason) => {
    expect(await firstOf(column, { defaultCountry })).toEqual(unclear(reason));
  });

  test.each(['1,25,0', '1.23457E+11', '75 CR', '(75', '030 123 456', '10-12', '12 kg'])(
    '%s is none',
    async (column) => expect(await firstOf(column)).toBeUndefined(),
  );
});

describe('true and false in text', () => {
  test.each([
    ...['FALSE', 'false', 'FALSCH', 'FAUX', 'FALSO', 'ONWAAR', 'FAŁSZ', 'EPÄTOSI', 'ЛОЖЬ', '☐'],
    ...['No', 'nein|ja', 'Non|Oui', 'N|Y', 'N', 'F|T', 'No|Yes|Yes|Maybe', 'FALSE|see note'],
  ])('%s begins with false', async (column) => {
    expect(await firstOf(column)).toEqual({ boolean: false });
  });

  test.each(['WAHR', 'Yes', 'J|N'])('%s begins with true', async (column) => {
    expect(await firstOf(column)).toEqual({ boolean: true });
  });

  test.each(['F|M|F', 'N|E|S|W', 'S|M|L'])('%s is neither', async (column) => {
    expect(await firstOf(column)).toBeUndefined();
  });

  test.each(['F|F', 'NO|SE|DK', 'N|N|ask Pat'])('%s is unclear', async (column) => {
    expect(await firstOf(column)).toEqual(unclear(/write FALSE/));
  });
});

test('a placeholder is an empty field, and a failed formula says why it is', async () => {
  const values = ['N/A', 'NULL', '-', '—', '\\N', 'None', '#N/A', '#NV', '#DIV/0!', '#BEZUG!'];
  const { rows } = await readList(csvOf(values));
  expect(rows.map(({ fields }) => fields)).toEqual(values.map(() => ({})));
  expect(rows.flatMap(({ meanings }) => meanings?.value ?? [])).toEqual([
    unclear(/#DIV\/0!/),
    unclear(/#BEZUG!/),
  ]);
});

describe('a cell of a workbook', () => {
  async function cellOf(format: string | number, cell: string, country: string, more = {}) {
    const xml = cell.startsWith('<') ? cell : `<c s="1"><v>${cell}</v></c>`;
    const sheet = rowOf(`${HEADER},Value`) + rowOf(ANN, xml);
    const content = workbook({ A: sheet }, { formats: [format], ...more });
    const [{ fields, meanings }] = (await readList(content, { defaultCountry: country })).rows;
    return [fields.value, meanings?.value];
  }
  const date = '2027-03-05';

  test.each<[string | number, string, string, string | undefined, object | undefined]>([
    ['#,##0', '1250', 'DE', '1.250', { number: '1250' }],
    ['#,##0', '1250.5', 'US', '1,251', { number: '1250.5' }],
    ['0.00', '3.3000000000000003', 'FR', '3,30', { number: '3.3' }],
    ['#,##0.00', '1250.5', 'AL', '1 250,50', { number: '1250.5' }],
    [0, '1.25E-7', 'US', '0.000000125', { number: '0.000000125' }],
    [0, '12345678901234567890', 'US', '12345678901234567890', undefined],
    [9, '0.15', 'US', '15%', { number: '0.15' }],
    [41, '0', 'US', '-', { number: '0' }],
    ['"Yes";"Yes";"No"', '0', 'US', 'No', { number: '0' }],
    [';;;', '5', 'US', undefined, undefined],
    [14, '46451', 'GB', '05/03/2027', { date }],
    ['[$-407]d/\\ mmmm\\ yyyy;@', '46451', 'DE', '5. März 2027', { date }],
    [14, '46451', 'NG', '05/03/2027', { date }],
    [14, '46451', 'ZA', date, undefined],
    [22, '46451.604166666664', 'DE', '05.03.2027 14:30', { date: `${date}T14:30:00` }],
    ['[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy', '46451', 'DE', 'Freitag, 5. März 2027', { date }],
    [14, '0', 'GB', '00/01/1900', unclear(/not a day/)],
    [14, `<c s="1" t="d"><v>${date}T00:00:00Z</v></c>`, 'US', '3/5/2027', { date }],
    ['h:mm', '<c s="1" t="d"><v>14:30:00</v></c>', 'US', '14:30', undefined],
    [0, '<c t="b"><v>0</v></c>', 'US', 'FALSE', { boolean: false }],
    [0, '<c t="b"><v>true</v></c>', 'US', 'TRUE', { boolean: true }],
    [0, '<c t="e"><v>#SPILL!</v></c>', 'US', undefined, unclear(/#SPILL!/)],
    [0, '<c t="str"><v>a_x000D_\nb_x005F_x0041_</v></c>', 'US', 'a\nb_x0041_', undefined],
    ['"Ref "@', '<c s="1" t="str"><v>A7</v></c>', 'US', 'Ref A7', undefined],
    [0, '<c t="str"><v>05/03/2027</v></c>', 'GB', '05/03/2027', { date }],
  ])('in the format %s, %s shows in %s as %s', async (format, cell, country, ...expected) => {
    expect(await cellOf(format, cell, country)).toEqual(expected);
  });

  async function rowAbroad(format: string | number, value: number, address: string, options = {}) {
    const sheet = rowOf(`${HEADER},Value`) + rowOf(address, `<c s="1"><v>${value}</v></c>`);
    return (await readList(workbook({ A: sheet }, { formats: [format] }), options)).rows[0];
  }

  test.each<[string | number, number, string, string]>([
    [14, 46451, ANN, '3/5/2027'],
    [14, 46451, IN_LEEDS, '05/03/2027'],
    [22, 46451.5, IN_BERLIN, '05.03.2027 12:00'],
    ['mmmm d, yyyy', 46451, IN_BERLIN, 'March 5, 2027'],
    ['#,##0', 1250, IN_LEEDS, '1,250'],
    ['#,##0', 1250, IN_BERLIN, '1250'],
    [0, 1.125, IN_BERLIN, '1.1250'],
    ['"$"#,##0.00', 1250, IN_BERLIN, '$1,250.00'],
  ])('with no country, format %s shows %s to %s as %s', async (format, value, address, text) => {
    expect((await rowAbroad(format, value, address)).fields.value).toBe(text);
  });

  test('the short date follows dateOrder', async () => {
    expect((await rowAbroad(14, 46451, ANN, { dateOrder: 'dmy' })).fields.value).toBe('05/03/2027');
  });

  test.each([7, 44])('with no country, format %s has no currency abroad', async (format) => {
    expect((await rowAbroad(format, 75, ANN)).fields.value).toMatch(/^\$ ?75\.00$/);
    const { fields, meanings } = await rowAbroad(format, 75, IN_LEEDS);
    expect([fields, meanings]).toEqual([{}, { value: unclear(/currency.*defaultCountry/) }]);
  });

  test('counting from 1904 moves dates, and not lengths of time', async () => {
    const more = { properties: '<workbookPr date1904="1"/>' };
    expect(await cellOf(14, '44989', 'US', more)).toEqual(['3/5/2027', { date }]);
    expect(await cellOf('[h]:mm', '1.5', 'US', more)).toEqual(['36:00', undefined]);
  });

  test('a sheet can hide its zeros', async () => {
    const before = '<sheetViews><sheetView showZeros="0"/></sheetViews>';
    expect(await cellOf(0, '0', 'US', { before })).toEqual([undefined, undefined]);
  });
});

describe('JSON fields', () => {
  test('keep their types, and their text is tidied at any depth', async () => {
    const fields = { n: 0, off: false, lines: [{ item: ' Pen\0 ', qty: 2, note: null }] };
    const [row] = (await readList([{ ...ann, fields }])).rows;
    expect(row.fields).toEqual({ ...fields, lines: [{ item: 'Pen', qty: 2, note: null }] });
    expect(row).not.toHaveProperty('meanings');
  });

  test('have no country to be read by, unless one is given', async () => {
    const rows = [{ ...ann, fields: { due: '05/03/2027', owed: '$1,250.50', off: 'FALSE' } }];
    const certain = { owed: { number: '1250.5' }, off: { boolean: false } };
    const meanings = async (options) => (await readList(rows, options)).rows[0].meanings;
    expect(await meanings({})).toEqual({ ...certain, due: unclear(/year first/) });
    expect(await meanings({ defaultCountry: 'GB' })).toEqual({
      ...certain,
      due: { date: '2027-03-05' },
    });
  });

  test.each([
    [[[[[[[1]]]]]], /5 deep/],
    [Array(10_001).fill(1), /10,000 values/],
    [[{ a: 'x'.repeat(100_001) }], /100,000 characters/],
    [{ 'a\0': 1 }, /control character/],
    [[2 ** 60], /as a string/],
    [['Jos\ufffd'], /wrong encoding/],
  ])('are rejected past a limit (%#)', async (value, message) => {
    const { rejected } = await readList([{ ...ann, fields: { value } }]);
    expect(rejected).toMatchObject([{ message: expect.stringMatching(message) }]);
  });
});
