import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { readList as read, rowOf, workbook } from '../../../../test/support/list-files.js';

const HEADER = 'Name,Address,City,State,ZIP';
const ANN = 'Ann Lee,1 Main St,Norwich,VT,05055';
const ann = {
  name: 'Ann Lee',
  addressLine1: '1 Main St',
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
  country: 'US',
};
const CLEAN = `${HEADER},Country\nPat O’Brien,1 Main St,Norwich,VT,05055,US\nJörg Groß,Weg 5,München,,80331,DE\n`;

describe('text as people save it', () => {
  test.each<[string, string | Buffer]>([
    ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone', CLEAN.replaceAll('\n', '\r')],
    ['UTF-16', iconv.encode(CLEAN, 'utf-16le', { addBOM: true })],
    ['big-endian UTF-16 with no BOM', iconv.encode(CLEAN, 'utf-16be')],
    ['Windows-1252', iconv.encode(CLEAN, 'win1252')],
    ['semicolons', CLEAN.replaceAll(',', ';')],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['a sep= line', `sep=^\n${CLEAN.replaceAll(',', '^')}`],
    ['spaces before quotes', CLEAN.replace(/,([^,\n]+)/g, ', "$1"')],
    ['a title and blank rows', `Customers, by city\n\n,,,\n${CLEAN.replace('\n', '\n\n')}`],
    ['a total and a footer', `${CLEAN}Total,2\nExported on Monday`],
    ['a repeated header', CLEAN.replace('Jörg', `${HEADER},Country\nJörg`)],
    ['text-guarded codes', CLEAN.replace('05055', '"=""05055"""')],
    ['names for states and countries', CLEAN.replace('VT', 'Vermont').replace('DE', 'Deutschland')],
  ])('%s gives the same recipients', async (_, content) => {
    const clean = await read(CLEAN);
    expect(clean.rows.map(({ name }) => name)).toEqual(['Pat O’Brien', 'Jörg Groß']);
    expect(await read(content)).toMatchObject({
      recipients: clean.recipients,
      total: 2,
      rejected: [],
    });
  });

  test.each(['utf8', 'win1252'])('%s whose first accent is far down', async (encoding) => {
    const { rows } = await read(
      iconv.encode(`${HEADER}\n${`${ANN}\n`.repeat(3000)}${ANN.replace('Ann', 'Zoë')}`, encoding),
    );
    expect(rows.at(-1)).toMatchObject({ name: 'Zoë Lee', row: 3002 });
  });

  test.each(['Maria Conceição', 'Þórður Jónsson', 'Anu Määttä', 'Anaïs Lœuillet'])(
    'Windows-1252 with %s is not taken for another script',
    async (name) => {
      const content = iconv.encode(`${HEADER}\n${ANN.replace('Ann Lee', name)}`, 'win1252');
      expect((await read(content)).rows[0].name).toBe(name);
    },
  );

  test('a name reads right in every detected encoding, wherever in the file it falls', async () => {
    const name = fc.constantFrom('Zoë', 'José', 'O’Brien', 'Šimon €', 'Groß', 'ÉMILE', 'Määttä');
    const form = fc.constantFrom<[string, boolean]>(
      ['win1252', false],
      ['utf8', false],
      ['utf8', true],
      ['utf-16le', true],
    );
    // The name ends the file, or straddles the end of one of the 64 kB chunks that are read.
    const offset = fc.tuple(fc.constantFrom(0, 1, 2, 5), fc.nat(8));
    await fc.assert(
      fc.asyncProperty(name, form, offset, fc.boolean(), async (name, form, offset, isLast) => {
        const row = (note: string) => `\n${ANN},${note}`;
        const filler = row('x'.repeat(2 ** 16 - row('').length));
        const start = `${HEADER},Note${row('')}`;
        const padding = 'x'.repeat(2 ** 16 - start.length - row('').length - offset[1]);
        const before = offset[0] ? start + padding + filler.repeat(offset[0] - 1) : start;
        const text = before + row(name) + (isLast ? '' : filler.repeat(2));
        const { rows } = await read(iconv.encode(text, form[0], { addBOM: form[1] }));
        expect(rows.at(isLast ? -1 : -3).fields.note).toBe(name);
      }),
      { seed: 1, numRuns: 80 },
    );
  });

  test('a title that starts like a bitmap is text', async () => {
    expect((await read(`BMW owners\n${CLEAN}`)).rows[1].name).toBe('Jörg Groß');
  });

  test('UTF-8 joined to Windows-1252 is not misread in silence', async () => {
    const joined = Buffer.from(`${ANN.replace('Ann', 'Zoë')},US`, 'latin1');
    expect((await read(Buffer.concat([Buffer.from(CLEAN), joined]))).warnings).toMatchObject([
      { row: 2, field: 'encoding', message: expect.stringContaining('"Pat Oâ€™Brien"') },
    ]);
  });

  test.each([
    ['macintosh', 'Renée Müller'],
    ['windows-1250', 'Paweł Łąchowski'],
    ['windows-1250', 'Jan Dvořák'],
    ['cp850', 'Renée Lee'],
    ['cp850', 'Jürgen Lee'],
    ['windows-1251', 'Иван Петров'],
    ['koi8-r', 'Иван Петров'],
    ['windows-1253', 'Νίκος Παππάς'],
    ['windows-1255', 'אברהם כהן'],
    ['windows-1256', 'محمود علي'],
    ['windows-1254', 'Ali Yılmaz'],
    ['windows-1257', 'Jānis Kalns'],
    ['macintosh', 'Ana García'],
    ['shift_jis', '山田 太郎'],
  ])('%s is never misread in silence', async (encoding, name) => {
    const rows = [ANN, ANN.replace('Ann Lee', name)];
    const content = iconv.encode([HEADER, ...rows].join('\n'), encoding);
    const said = await read(content).then(
      ({ warnings }) => warnings.find(({ row }) => row === 3).message,
      ({ message }) => message,
    );
    expect(said).toMatch(/encoding (was guessed|is unclear)/);
    expect(await read(content, { encoding })).toMatchObject({ rows: [{}, { name }], warnings: [] });
  });

  test.each([
    ['macintosh', 'Renée Müller,José García,Jürgen Schäfer'],
    ['shift_jis', '山田 太郎,佐藤 花子,鈴木 一郎'],
    ['windows-1253', 'Νίκος Παππάς'],
  ])('%s with %s is refused until encoding names it', async (encoding, list) => {
    const names = list.split(',');
    const rows = [...Array(300).fill(ANN), ...names.map((name) => ANN.replace('Ann Lee', name))];
    const text = [`${HEADER},Country`, ...rows.map((row) => `${row},US`)].join('\n');
    const content = iconv.encode(text, encoding);
    await expect(read(content)).rejects.toThrow(/unclear.*give encoding/);
    const given = await read(content, { encoding });
    expect(given.rows.slice(300).map(({ name }) => name)).toEqual(names);
  });

  test.each([
    ['windows-1250', 'Jan Dvořák,Hlavní 5,Brno,602 00', 'CZ'],
    ['windows-1250', 'Paweł Łąchowski,Długa 5,Gdańsk,80-001', 'PL'],
    ['windows-1254', 'Ali Yılmaz,Okul Sokak 5,Ankara,06100', 'TR'],
    ['windows-1251', 'Иван Петров,ул. Шипка 5,София,1000', 'BG'],
  ])(
    '%s with %s is refused by its country, however that is given',
    async (encoding, row, country) => {
      const header = 'Name,Address,City,Postal Code';
      const bare = iconv.encode(`${header}\n${row}`, encoding);
      const withCountry = iconv.encode(`${header},Country\n${row},${country}`, encoding);
      await expect(read(bare, { defaultCountry: country })).rejects.toThrow(
        /unclear.*give encoding/,
      );
      await expect(read(withCountry)).rejects.toThrow(/unclear.*give encoding/);
      expect((await read(withCountry, { encoding })).rows[0].name).toBe(row.split(',')[0]);
    },
  );

  test('a guessed encoding is reported once, and a wrong one is refused', async () => {
    const rows = ['Zoë', 'Chloë', 'Søren'].map((name) => ANN.replace('Ann', name));
    const content = iconv.encode([HEADER, ...rows].join('\n'), 'win1252');
    expect((await read(content)).warnings).toMatchObject([
      { row: 2, message: expect.stringContaining('"Zoë Lee"') },
    ]);
    await expect(read(content, { encoding: 'utf-8' })).rejects.toThrow('may be misread');
  });

  test('quoted cells survive wherever the chunks fall', async () => {
    const note = fc.array(fc.constantFrom('a', 'é', '😀', '"', ',', ';', 'x\ny'), {
      minLength: 1,
      maxLength: 60,
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(
          note.map((parts) => parts.join('')),
          { minLength: 700, maxLength: 700 },
        ),
        async (notes) => {
          const lines = notes.map((text) => `${ANN},"${text.replaceAll('"', '""')}"`);
          const { rows } = await read([`${HEADER},Note`, ...lines].join('\r\n'));
          expect(rows.map(({ row, fields }) => [row, fields.note])).toEqual(
            notes.map((text, index) => [index + 2, text]),
          );
        },
      ),
      { seed: 1, numRuns: 4, endOnFailure: true },
    );
  });
});

describe('headers', () => {
  test('a father and his son are two people, and a street suffix is no part of a name', async () => {
    const sons = ['Jr.', 'Sr.'].map((suffix) => `Al,Q,Lee,${suffix},1 Main St,Norwich,VT,05055`);
    const { rows } = await read(['First,MI,Last,Suffix,Address,City,ST,Zip', ...sons].join('\n'), {
      dedupe: 'person',
    });
    expect(rows.map(({ name }) => name)).toEqual(['Al Q Lee Jr.', 'Al Q Lee Sr.']);
    const voters = 'First,Last,Address,Suffix,City,ST,Zip\nAnn,Lee,1 Main St,St,Norwich,VT,05055';
    expect((await read(voters)).rows).toMatchObject([ann]);
  });

  test.each([
    [
      'First Name,Last Name,Street Address,City,State,ZIP Code',
      'Ann,Lee,1 Main St,Norwich,VT,05055',
    ],
    [
      'FirstName,LastName,MailingStreet,MailingCity,Mailing State/Province,Mailing Zip/Postal Code,Other Street',
      'Ann,Lee,1 Main St,Norwich,VT,05055,9 Elm St',
    ],
    [
      'First Name,Last Name,Email Address,Street Address,City,State/Region,Postal Code,Country/Region',
      'Ann,Lee,a@example.test,1 Main St,Norwich,Vermont,05055,United States',
    ],
    [
      'First Name,Last Name,Business Street,Business City,Home Street,Home City,Home State,Home Postal Code',
      'Ann,Lee,,,1 Main St,Norwich,VT,05055',
    ],
    [
      'Name,Address 1 - Formatted,Address 1 - Street,Address 1 - City,Address 1 - Region,Address 1 - Postal Code',
      'Ann Lee,x,1 Main St,Norwich,VT,05055',
    ],
    [
      'First Name,Last Name,Default Address Address1,Default Address City,Default Address Province Code,Default Address Zip',
      "Ann,Lee,1 Main St,Norwich,VT,'05055",
    ],
    [
      'Email Address,First Name,Last Name,Address',
      'a@example.test,Ann,Lee,1 Main St  Norwich  VT  05055  US',
    ],
    ['Name,Address', 'Ann Lee,"1 Main St, Norwich, VT 05055"'],
    ['Name,Address,"City, State ZIP"', 'Ann Lee,1 Main St,Norwich VT 05055'],
    ['Prénom,Nom,Adresse,Ville,État,Code postal', 'Ann,Lee,1 Main St,Norwich,VT,05055'],
    [
      'Nombre,Apellidos,Dirección,Ciudad,Estado,Código postal',
      'Ann,Lee,1 Main St,Norwich,VT,05055',
    ],
    [
      'No.,Name,First Name,House Number,Street,City,ST,ZIP',
      '7,Ann Lee,Ann,1,Main St,Norwich,VT,05055',
    ],
  ])('%s', async (header, row) => {
    expect((await read(`${header}\n${row}`)).rows).toMatchObject([ann]);
  });

  test.each(['Name', 'Property Name'])(
    '%s does not displace a first and last name',
    async (header) => {
      const content = `${header},First Name,Last Name,${HEADER.slice(5)}\nOak Court,${ANN.replace(' ', ',')}`;
      expect((await read(content)).rows).toMatchObject([ann]);
    },
  );

  test('a suite reaches the envelope from any column, and a business unit does not', async () => {
    const { rows } = await read(
      `${HEADER},Address 2,Email,Suite,Phone,Unit\n${ANN},Rear,,Ste 4,,Sales`,
    );
    expect(rows).toMatchObject([{ addressLine2: 'Rear, Ste 4', fields: { unit: 'Sales' } }]);
  });

  test('a German list', async () => {
    const { rows } = await read('Vorname;Name;Straße;Nr.;PLZ;Ort\nJörg;Groß;Weg;5a;1067;Dresden', {
      defaultCountry: 'de',
    });
    expect(rows).toMatchObject([
      {
        name: 'Jörg Groß',
        addressLine1: 'Weg 5a',
        postalCode: '01067',
        fields: { first_name: 'Jörg', last_name: 'Groß' },
      },
    ]);
  });

  test('other columns become merge fields, and none is lost', async () => {
    const { rows } = await read(
      `${HEADER},Offer Code,Phone,Phone,2026 Total,__proto__,Empty,\n${ANN},=1+1,1,2,3,4,,5`,
    );
    expect(rows[0].fields).toEqual({
      offer_code: '=1+1',
      phone: '1',
      phone_2: '2',
      field_2026_total: '3',
      proto: '4',
      column_12: '5',
    });
  });

  const TWO =
    'Name,Billing Street,Billing City,Shipping Street,Shipping City,State,ZIP\nAnn Lee,9 Elm St,Barre,1 Main St,Norwich,VT,05055';

  test('two columns that could be the address are both named', async () => {
    await expect(read(TWO)).rejects.toThrow(/"Billing Street".*"Shipping Street".*mapping/);
  });

  test.each([
    { addressLine1: 'shipping street' },
    { 'Shipping Street': 'addressLine1' },
    { addressLine1: 4 },
  ])('mapping %j settles it, and the city follows', async (mapping) =>
    expect((await read(TWO, { mapping })).rows).toMatchObject([ann]),
  );

  test('a file with no header is read by column numbers', async () => {
    const mapping = { name: 1, addressLine1: 2, city: 3, state: 4, postalCode: 5, code: 6 };
    expect((await read(`${ANN},X`, { mapping })).rows).toMatchObject([
      { ...ann, row: 1, fields: { code: 'X' } },
    ]);
  });
});

describe('rows', () => {
  test('repairs and rejections carry the row that a spreadsheet shows', async () => {
    const lines = [
      'Title',
      '',
      HEADER,
      'A,1 Main St,Norwich,VT,5055',
      'B,Weg 5,München,,80331',
      'C,2 Oak,Austin,TX,7870',
      'Lee, D,1 Main St,Norwich,VT,05055',
      `Jos\ufffd ${ANN}`,
      'Only a name',
    ];
    const report = await read(lines.join('\n'));
    expect(report.repaired).toEqual([{ row: 4, field: 'postalCode', from: '5055', to: '05055' }]);
    expect(report.rejected.map(({ row, field }) => `${row} ${field}`)).toEqual([
      '5 state',
      '6 postalCode',
      '7 row',
      '8 name',
      '9 addressLine1',
    ]);
  });

  test.each([
    [undefined, 4, 1],
    ['person', 3, 1],
    ['address', 2, 2],
  ])('dedupe %s keeps %i', async (dedupe, imported, duplicates) => {
    const rows = ['Ann,1 Main St', 'Bob,1 Main St', 'Ann,1 MAIN STREET', 'Cy,1 Main St Apt 2'];
    const content = [HEADER, ...rows.map((row) => `${row},Norwich,VT,05055`)].join('\n');
    expect(await read(content, { dedupe })).toMatchObject({ total: 4, imported, duplicates });
  });
});

describe('XLSX', () => {
  const LIST = rowOf(HEADER) + rowOf(ANN);

  test('cells read as they are shown, and a ZIP code that became a number is repaired', async () => {
    const cells =
      '<c><v>5055</v></c><c t="s"><v>1</v></c><c s="1"><f>1+1</f><v>1250.5</v></c><c s="2"><v>46451</v></c>' +
      '<c s="3"><v>0.15</v></c><c r="K2"><v>123456789012</v></c><c t="e"><v>#N/A</v></c><c s="4"><v>46451</v></c>';
    const sheet =
      rowOf(`${HEADER},Company,Due,On,Off,Gap,Id,Lookup,Short`) +
      rowOf('Ann Lee,1 Main St,Norwich,VT', cells);
    const { rows, repaired } = await read(workbook({ Notes: rowOf('Read me'), People: sheet }));
    expect(rows).toMatchObject([{ ...ann, company: 'Lee & Söhne' }]);
    expect(rows[0].fields).toEqual({
      due: '$1,250.50',
      on: 'March 5, 2027',
      off: '15%',
      id: '123456789012',
      short: '3/5/2027',
    });
    expect(repaired).toEqual([{ row: 2, field: 'postalCode', from: '5055', to: '05055' }]);
  });

  test('dates may count from 1904', async () => {
    const sheet = rowOf(`${HEADER},On`) + rowOf(ANN, '<c s="2"><v>44989</v></c>');
    expect(
      (await read(workbook({ A: sheet }, { properties: '<workbookPr date1904="1"/>' }))).rows[0]
        .fields.on,
    ).toBe('March 5, 2027');
  });

  test('two sheets of addresses are both named, and sheet settles it', async () => {
    const content = workbook({ East: LIST, West: LIST + rowOf(ANN) });
    await expect(read(content)).rejects.toThrow(/"East", "West"/);
    expect((await read(content, { sheet: 'west' })).imported).toBe(2);
  });

  test('one that unpacks past the limit is refused unread', async () => {
    const content = workbook({ A: LIST });
    content.writeUInt32LE(2 ** 30, content.lastIndexOf('PK\x01\x02') + 24);
    await expect(read(content)).rejects.toMatchObject({ status: 413 });
  });

  test('damage anywhere is a refusal or harmless', async () => {
    const whole = workbook({ A: LIST });
    await fc.assert(
      fc.asyncProperty(fc.nat(whole.length - 1), fc.nat(255), async (at, byte) => {
        const content = Buffer.from(whole).fill(byte, at, at + 1);
        const status = await read(content).then(
          ({ rows }) => rows[0]?.name,
          (error) => error.status,
        );
        expect(['Ann Lee', 413, 422]).toContain(status);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

test.each<[string, string | Uint8Array, RegExp, object?]>([
  ['an empty file', '', /is empty/],
  ['a header alone', HEADER, /no rows/],
  ['no header', ANN, /no header row/],
  ['no city', 'Name,Address,Place,ZIP\na,b,c,d', /recognised as city.*"Place"/],
  ['.xls', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /\.xls/],
  ['a PDF', '%PDF-1.7', /PDF/],
  ['a web page', '<html><table>', /HTML/],
  ['another ZIP file', zipSync({ 'content.xml': strToU8('<a/>') }), /ODS/],
  ['an open quote', `${HEADER}\n${ANN}\n"${ANN}\n${ANN}`, /quote.*row 3/],
  ['a wrong mapping', CLEAN, /"Town".*columns are "Name"/, { mapping: { city: 'Town' } }],
  ['a wrong defaultCountry', CLEAN, /defaultCountry/, { defaultCountry: 'Atlantis' }],
  ['too many columns', `${CLEAN}${'x,'.repeat(501)}\n`, /500 columns/],
  ['an endless row', CLEAN + ','.repeat(200_000), /100,000 characters/],
  ['too many rows', `${HEADER}\n${'x\n'.repeat(500_001)}`, /500,000 rows/],
])('%s is refused, naming the cause', async (_, content, message, options = {}) => {
  await expect(read(content, options)).rejects.toThrow(message);
});
