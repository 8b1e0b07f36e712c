import fc from 'fast-check';
import { readList } from '../../../../test/support/list-files.js';
import { addressLines } from '../address/address-lines.js';

async function importOf(content: string | object[], options: object = {}) {
  const list = await readList(content, options);
  return { ...list, envelopes: list.rows.map((row) => addressLines(row, row.country).join('|')) };
}

const read = (lines: string[], options: object = {}) => importOf(lines.join('\n'), options);

async function envelope(header: string, row: string, options: object = {}) {
  const { envelopes, rejected } = await read([header, row], options);
  return envelopes[0] ?? rejected[0].message;
}

const HEADER = 'Name,Address,City,State,ZIP';
const ANN = 'Ann Lee,1 Main St,Norwich,VT,05055';
const NORWICH = 'Norwich, VT 05055';
const AT_HOME = `Ann Lee|1 Main St|${NORWICH}`;

describe('parts of the street', () => {
  const PLACES = {
    US: ['City,State,ZIP', 'Norwich,VT,05055', NORWICH],
    GB: ['Town,Postcode', 'Leeds,LS1 4AP', 'Leeds|LS1 4AP'],
    DE: ['PLZ,Ort', '80331,München', '80331 München'],
    AT: ['PLZ,Ort', '1010,Wien', '1010 Wien'],
    FR: ['Code postal,Ville', '75001,Paris', '75001 Paris'],
    NL: ['Postcode,Plaats', '1012 AB,Amsterdam', '1012 AB Amsterdam'],
    ES: ['CP,Ciudad', '28013,Madrid', '28013 Madrid'],
    BR: ['Cidade,UF,CEP', 'Santos,SP,11010-000', 'Santos-SP|11010-000'],
    MX: ['CP,Ciudad', '06700,México', '06700 México'],
    CZ: ['PSČ,Obec', '110 00,Praha', '110 00 Praha'],
    RO: ['Postcode,City', '400001,Cluj', '400001 Cluj'],
    PL: ['Kod pocztowy,Miasto', '00-950,Warszawa', '00-950 Warszawa'],
  };

  test.each([
    ['GB', 'Flat,House Name,Street', 'Flat 2,Rose Court,Mill Lane', 'Flat 2, Rose Court|Mill Lane'],
    [
      'GB',
      'Flat No,Number,Street,Locality',
      '2,14,Mill Hill Road,Mill Hill',
      'Flat 2|14 Mill Hill Road, Mill Hill',
    ],
    ['GB', 'House Name,Street,Village', 'Rose Cottage,,Thorpe', 'Rose Cottage|Thorpe'],
    ['GB', 'House Name/Number,Street', 'Rose Cottage,Mill Lane', 'Rose Cottage, Mill Lane'],
    [
      'US',
      'House Number,House Number Suffix,Street Direction,Street Name,Street Suffix',
      '22,1/2,N,Main,St',
      '22 1/2 N Main St',
    ],
    [
      'US',
      'House No,Suffix,Street Name,Street Type,Direction',
      '22,B,Main,St,NW',
      '22B Main St NW',
    ],
    ['US', 'Address,Apt No', '1 Main St,1', '1 Main St|Apt 1'],
    ['US', 'Address,Suite Number,Floor', '1 Main St,400,4th', '1 Main St|Suite 400, 4th Floor'],
    ['US', 'Address,Apt', '1 Main St Apt 2,Apt 2', '1 Main St Apt 2'],
    ['US', 'Address,PO Box', '1 Main St,12', '1 Main St|PO Box 12'],
    ['US', 'Address,P.O. Box', ',12', 'PO Box 12'],
    ['US', 'In Care Of,Address,Unit', 'Bob Ray,1 Main St,4', 'c/o Bob Ray|1 Main St, Unit 4'],
    ['US', 'Attention,Address', 'Payables,1 Main St', 'Attn: Payables|1 Main St'],
    [
      'US',
      'Address 1,Address 2,Address 3,Address 4',
      '1 Main St,Rear,,Dock 4',
      '1 Main St|Rear, Dock 4',
    ],
    ['US', 'House Number,Street', '8,8 Mile Road', '8 8 Mile Road'],
    ['US', 'House Number,Street', '8,8 Main Road', '8 Main Road'],
    ['US', 'No.,Address', '1041,1 Main St', '1 Main St'],
    ['FR', 'N°,Rue', '8,rue du 8 Mai 1945', '8 rue du 8 Mai 1945'],
    [
      'FR',
      'Appartement,Bâtiment,Numéro,Type de voie,Nom de voie,Lieu-dit',
      '3,B,12 bis,rue,Haute,Les Pins',
      'Appartement 3, Bâtiment B|12 bis rue Haute, Les Pins',
    ],
    ['DE', 'Straße,Hausnummer', 'Straße des 17. Juni,17', 'Straße des 17. Juni 17'],
    ['DE', 'Straße,Hausnummer', 'Straße 17,17', 'Straße 17 17'],
    ['DE', 'c/o,Straße,Nr.,Hausnummernzusatz,Ortsteil', 'Roth,Weg,5,a,Au', 'c/o Roth, Au|Weg 5a'],
    ['DE', 'Straße,Hausnummer,Zusatz', 'Weg,5.0,a', 'Weg 5a'],
    ['DE', 'Straße privat,Straße privat 2', 'Weg 5,Hinterhaus', 'Weg 5|Hinterhaus'],
    ['DE', 'Postfach', '10 12 34', 'Postfach 10 12 34'],
    ['AT', 'Straße,Hausnummer,Stiege,Tür', 'Ring,5,2,14', 'Ring 5|Stiege 2, Tür 14'],
    ['NL', 'Straat,Huisnummer,Toevoeging', 'Damrak,12,2', 'Damrak 12-2'],
    ['ES', 'Calle,Número,Piso,Puerta', 'Calle Mayor,5,3,B', 'Calle Mayor 5|Piso 3, Puerta B'],
    [
      'BR',
      'Logradouro,Número,Complemento,Bairro',
      'Rua XV,20,Apto 3,Centro',
      'Rua XV, 20|Apto 3, Centro',
    ],
    ['BR', 'Logradouro,Número,Complemento', 'Rua XV,20,20', 'Rua XV, 20|20'],
    [
      'MX',
      'Calle,Número exterior,Número interior,Colonia',
      'Durango,20,3,Roma',
      'Durango 20|Int. 3, Roma',
    ],
    ['DE', 'Name 2,Name 3,Straße', 'Einkauf,Herr Roth,Weg 5', 'Einkauf, Herr Roth|Weg 5'],
    ['US', 'Address,Address 2,Address 3', '1 Main St,Apt 2,Apt 2', '1 Main St|Apt 2'],
    ['US', 'Street Address,Supplemental Address 1', '1 Main St,Apt 2', '1 Main St|Apt 2'],
    ['CZ', 'Ulice,Č.p.,Číslo orientační', 'Dlouhá,731,35', 'Dlouhá 731/35'],
    ['ES', 'Tipo vía,Nombre vía,Número,Letra', 'Calle,Mayor,5,B', 'Calle Mayor 5|Letra B'],
    ['RO', 'Street,Nr,Bloc,Scara,Ap', 'Lunga,5,A2,1,14', 'Lunga 5|Bloc A2, Scara 1, Ap 14'],
    ['PL', 'Ulica,Nr domu,Nr lokalu', 'Prosta,2,7', 'Prosta 2|lok. 7'],
  ])('%s %s = %s', async (country, header, row, lines) => {
    const [placeHeader, place, printed] = PLACES[country];
    expect(
      await envelope(`Name,${header},${placeHeader}`, `Ann Lee,${row},${place}`, {
        defaultCountry: country,
      }),
    ).toBe(`Ann Lee|${lines}|${printed}`);
  });

  test('a Japanese address runs from the largest place to the smallest', async () => {
    const header = '姓,名,郵便番号,都道府県,市区町村,町名,番地,建物名';
    const row = '山田,太郎,100-0005,東京都,千代田区,丸の内,1-1,中央ビル';
    expect(await envelope(header, row, { defaultCountry: 'JP' })).toBe(
      '〒100-0005|東京都|千代田区|丸の内 1-1|中央ビル|山田 太郎',
    );
    const inOneCell = [header.replace('町名,', ''), row.replace('丸の内,', '丸の内')] as const;
    expect(await envelope(...inOneCell, { defaultCountry: 'JP' })).toContain('丸の内1-1|中央ビル');
  });

  test('neighbours are not duplicates, and their flats are still merge fields', async () => {
    const { rows } = await read([`${HEADER},Apt No`, `${ANN},1`, `${ANN},2`], {
      dedupe: 'address',
    });
    expect(rows.map(({ fields }) => fields.apt_no)).toEqual(['1', '2']);
  });
});

describe('columns in doubt', () => {
  test.each([
    ['Extra', 'Apt 2'],
    ['Misc', 'Flat 3B'],
    ['Lisätieto', 'PO Box 12'],
    ['Zeile', '2. OG links'],
    ['Who else', 'c/o Bob Ray'],
    ['Where', 'Rose Cottage'],
    ['Zona', 'Col. Roma Norte'],
    ['Extra', 'RR 2 Box 14'],
    ['Bureau', 'CEDEX 10'],
    ['Spouse', 'Apt 2'],
    ['Apt Info', 'upstairs'],
    ['Unit', '4B'],
    ['Unit', 'Rear'],
    ['More', '#4'],
    ['District', 'Kadıköy'],
    ['Tenant Suite', '12'],
    ['Notes', 'Suite 400'],
  ])(
    '%j over %j is refused, even far down, until mapping says what it is',
    async (header, value) => {
      const lines = [
        `${HEADER},Phone,${header}`,
        ...Array(260).fill(`${ANN},,`),
        `${ANN},,${value}`,
      ];
      await expect(read(lines)).rejects.toThrow(
        `, with "${value}" in row 262, may be part of the address`,
      );
      const printed = await read(lines, { mapping: { addressLine3: 7 } });
      expect(printed.envelopes.at(-1)).toBe(`Ann Lee|1 Main St|${value}|${NORWICH}`);
      const kept = await read(lines, { mapping: { [header]: 'field' } });
      expect(kept.envelopes.at(-1)).toBe(AT_HOME);
      expect(Object.values(kept.rows.at(-1).fields)).toEqual([value]);
    },
  );

  test.each([
    ['Name,Address,Kylä,City,State,ZIP', 'Ann Lee,1 Main St,Beaver Meadow,Norwich,VT,05055'],
    ['First,Väli,Last,Address,City,State,ZIP', 'Jan,van der,Berg,1 Main St,Norwich,VT,05055'],
    ['Name,Talo,Address,City,State,ZIP', 'Ann Lee,12,Main St,Norwich,VT,05055'],
  ])('an unknown column is doubted for its place in %s', async (header, row) => {
    await expect(read([header, row])).rejects.toThrow(
      /"(Kylä|Väli|Talo)".*may be part of the address/,
    );
  });

  test('a refusal gives a mapping that works, for a column with no header too', async () => {
    const lines = [`${HEADER},,Location`, `${ANN},Apt 2,9 Elm St`];
    const { message } = await read(lines).catch((error) => error);
    const [, mapping] = message.match(/\{.*?\}/g).map((json) => JSON.parse(json));
    expect((await read(lines, { mapping })).rows[0].fields).toEqual({
      column_6: 'Apt 2',
      location: '9 Elm St',
    });
  });

  test('the mapping that a refusal gives for printing settles every column', async () => {
    const lines = [
      `Name,Talo,Address,City,State,ZIP,Lot,Block`,
      `Ann Lee,1,Main St,Norwich,VT,05055,12,4`,
    ];
    const { message } = await read(lines).catch((error) => error);
    const mapping = JSON.parse(message.match(/\{.*?\}/)[0]);
    expect((await read(lines, { mapping })).envelopes).toEqual([
      `Ann Lee|1 Main St|Lot 12, Block 4|${NORWICH}`,
    ]);
  });

  test('a whole address in an unknown column is in doubt, unless it is the same one', async () => {
    const withOther = (text: string) => envelope(`${HEADER},Found`, `${ANN},"${text}"`);
    await expect(withOther('9 Elm St, Barre, VT 05641')).rejects.toThrow('"Found"');
    expect(await withOther('1 MAIN STREET, NORWICH, Vermont')).toBe(AT_HOME);
  });

  test.each([
    ['US', 'Spouse', 'Bob Green'],
    ['US', 'Employer', 'Blue Hill Farm'],
    ['US', 'Court', 'Windsor Superior Court'],
    ['US', 'Lead Source', 'Open House'],
    ['US', 'Membership Level', 'Level 2'],
    ['US', 'Years at Address', '4'],
    ['US', 'Generation', 'Millennial'],
    ['US', 'Acct', 'INT1234'],
    ['US', 'Policy', 'HC1001'],
    ['DE', 'Adressnummer', '10023'],
    ['DE', 'Sector', 'Retail'],
  ])('in %s, a last column %s over %s is a merge field', async (defaultCountry, header, value) => {
    const { rows } = await read([`${HEADER},${header}`, `${ANN},${value}`], { defaultCountry });
    expect(rows).toMatchObject([{ name: 'Ann Lee', addressLine2: null }]);
  });

  test.each([
    ['Amount', '12.50'],
    ['Due', '2027-03-05'],
    ['Phone', '802 555 0100'],
    ['Email Address', 'ann@example.test'],
    ['E-Mail-Adresse', 'ann@example.test'],
    ['IP Address', '192.0.2.1'],
    ['Order Number', '#1001'],
    ['Customer Number', '12'],
    ['Customer No.', 'B12'],
    ['PO Number', '4471'],
    ['Unit Price', '4'],
    ['Units', '4'],
    ['Flat Rate', '5'],
    ['Notes', 'Lived at Flat 2 until May'],
    ['Address Type', 'Home'],
    ['Address Verified', 'Y'],
    ['Birth Country', 'France'],
    ['Job Title', 'Director'],
    ['Title', 'Director'],
    ['Last Contact', 'Monday'],
    ['Product', 'Box 12'],
    ['County', 'Windsor'],
  ])('%s over %s is a merge field wherever it stands', async (header, value) => {
    for (let at = 0; at <= 5; at++) {
      const put = (line: string, cell: string) => line.split(',').toSpliced(at, 0, cell).join(',');
      const { envelopes, rows } = await read([put(HEADER, header), put(ANN, value)]);
      expect([envelopes, Object.values(rows[0].fields)]).toEqual([[AT_HOME], [value]]);
    }
  });

  test('every filled part is printed, or its column is named in a refusal', async () => {
    const number = fc.integer({ min: 700, max: 999 });
    const valued = (headers: string[], ...forms: string[]) =>
      fc
        .tuple(fc.constantFrom(...headers), fc.constantFrom(...forms), number)
        .map(([header, form, n]) => ({ header, value: form.replace('#', String(n)) }));
    const unknown = ['Extra', 'Info 2', 'Rivi', 'Στοιχεία', 'Misc'];
    const part = fc.oneof(
      valued(['Flat', 'Apt No', 'Suite #', 'Wohnung', 'Piso', 'Unit', 'Room', 'Floor'], '#', '#B'),
      valued(['PO Box', 'Postfach', 'Boîte postale', 'Box'], '#'),
      valued(['Address 2', 'Address Line 3', 'Addr4', 'Adresszusatz'], 'Dock #', 'Rear wing'),
      valued(['In Care Of', 'C/O', 'Attention', 'z. Hd.'], 'Bob Ray', 'Team #'),
      valued(['House Name', 'Building', 'Bâtiment'], 'Rose Court', 'Quayside'),
      valued(['Locality', 'Suburb', 'Ortsteil', 'Bairro', 'District'], 'Thorpe', 'Centro'),
      valued(unknown, 'Apt #', 'Flat #', 'PO Box #', 'Whg. #', 'c/o Cy Roe', 'Elm House'),
    );
    const spelling = fc.constantFrom<(header: string) => string>(
      (header) => header,
      (header) => header.toUpperCase(),
      (header) => header.toLowerCase().replaceAll(' ', '_'),
    );
    const base = HEADER.split(',').map((header, at) => ({ header, value: ANN.split(',')[at] }));
    const file = fc
      .uniqueArray(part, { minLength: 1, maxLength: 4, selector: ({ header }) => header })
      .chain((parts) =>
        fc.record({
          parts: fc.constant(parts),
          columns: fc.shuffledSubarray([...base, ...parts], {
            minLength: base.length + parts.length,
          }),
          plainRows: fc.constantFrom(0, 0, 3, 260),
          country: fc.constantFrom('US', 'GB', 'DE', 'FR', 'MX'),
          spelling,
        }),
      );
    const outcomes = { printed: 0, refused: 0 };
    await fc.assert(
      fc.asyncProperty(file, async ({ parts, columns, plainRows, country, spelling }) => {
        const cell = (value: string) => (value === '05055' && country === 'GB' ? 'LS1 4AP' : value);
        const row = (isPlain: boolean) =>
          columns.map((one) => (isPlain && parts.includes(one) ? '' : cell(one.value))).join(',');
        const header = columns.map((one) => spelling(one.header)).join(',');
        const lines = [header, ...Array(plainRows).fill(row(true)), row(false)];
        const result = await read(lines, { defaultCountry: country }).catch((error) => error);
        if (result instanceof Error) {
          outcomes.refused++;
          expect(parts.some((one) => result.message.includes(`"${spelling(one.header)}"`))).toBe(
            true,
          );
          return;
        }
        outcomes.printed++;
        expect(result.rejected.length + result.imported).toBe(plainRows + 1);
        if (result.rejected.length > 0)
          expect(result.rejected[0].message).toMatch(/second address/);
        else for (const { value } of parts) expect(result.envelopes.at(-1)).toContain(value);
      }),
      { seed: 1, numRuns: 200 },
    );
    expect(Math.min(outcomes.printed, outcomes.refused)).toBeGreaterThan(40);
  });
});

describe('inline recipients', () => {
  const ann = {
    name: 'Ann Lee',
    addressLine1: '1 Main St',
    city: 'Norwich',
    state: 'VT',
    postalCode: '05055',
  };

  test.each([
    [{ fields: { apt: 1 } }, 'fields.apt'],
    [{ fields: { poBox: '12' } }, 'fields.poBox'],
    [{ fields: { extra: 'Flat 2' } }, 'fields.extra'],
    [{ addressLine3: 'Flat 2' }, 'addressLine3'],
    [{ addressLine1: '1 Main St; 9 Elm St' }, 'addressLine1'],
    [{ addressLine2: 'Unit 4B', fields: { unit: '4B' } }, undefined],
    [
      { fields: { property_unit: 'Unit 4B', unit: 'kg', unit_price: 4, note: 'Flat 2' } },
      undefined,
    ],
  ])('%j is rejected for %s', async (more, field) => {
    const { rejected, total } = await importOf([{ ...ann, ...more }]);
    expect([total, rejected[0]?.field]).toEqual([1, field]);
  });
});

describe('two addresses', () => {
  const HOME = '1 Main St,Apt 2,Norwich,VT,05055';
  const BOX = 'PO Box 9,Barre,VT,05641';

  test.each([
    [
      'Address,Apt,City,State,ZIP,Mailing Address,Mailing City,Mailing State,Mailing ZIP',
      'Mailing Address',
    ],
    [
      'Property Address,Unit,City,State,ZIP,Owner Address,Owner City,Owner State,Owner ZIP',
      'Owner Address',
    ],
    [
      'Student Street,Student Apt,Student City,Student State,Student ZIP,Guardian Street,Guardian City,Guardian State,Guardian ZIP',
      'Guardian Street',
    ],
    ['Address,Address 2,City,State,ZIP,Address,City,State,ZIP', 7],
    ['Address 1,Apt,City 1,State 1,ZIP 1,Address 2,City 2,State 2,ZIP 2', 'Address 2'],
  ])('%s is refused until told which, and never mixed', async (header, second) => {
    const lines = [`Name,${header}`, `Ann Lee,${HOME},${BOX}`];
    await expect(read(lines)).rejects.toThrow(/could each be addressLine1.*mapping/);
    const chosen = async (addressLine1) =>
      (await read(lines, { mapping: { addressLine1 } })).envelopes;
    expect(await chosen(second)).toEqual(['Ann Lee|PO Box 9|Barre, VT 05641']);
    expect(await chosen(2)).toEqual([`Ann Lee|1 Main St|Apt 2|${NORWICH}`]);
  });

  test('an address with no city of its own does not borrow one', async () => {
    const mapping = { addressLine1: 'Mailing Address' };
    const header = 'Name,Mailing Address,Address,Apt,City,State,ZIP';
    await expect(read([header, `Ann Lee,PO Box 9,${HOME}`], { mapping })).rejects.toThrow(
      'as city',
    );
    expect(await envelope(header, `Ann Lee,"PO Box 9, Barre, VT 05641",${HOME}`, { mapping })).toBe(
      'Ann Lee|PO Box 9|Barre, VT 05641',
    );
  });

  test('choosing between two columns for the street does not lose a flat in the other', async () => {
    const lines = ['Name,Address,Street,City,State,ZIP', ANN.replace(',', ',Flat 2,')];
    await expect(read(lines, { mapping: { addressLine1: 'Street' } })).rejects.toThrow(
      '"Flat 2" in row 2',
    );
  });

  test("a mailing street is not chosen unasked with a city that may be the property's", async () => {
    const row = 'Ann Lee,9 Elm St,1 Main St,Norwich,VT,05055';
    await expect(
      envelope('Name,Mailing Address,Property Address,City,State,ZIP', row),
    ).rejects.toThrow('could each be addressLine1');
    expect(await envelope('Name,Property Address,Mailing Address,City,State,ZIP', row)).toBe(
      AT_HOME,
    );
  });

  test('a second street column that holds flats is not dropped as another address', async () => {
    const lines = ['Name,Address,Extra Address,City,State,ZIP', `Ann Lee,${HOME}`];
    await expect(read(lines, { mapping: { addressLine1: 2 } })).rejects.toThrow('"Apt 2" in row 2');
  });

  test('a mapped line does not make two equal addresses differ', async () => {
    const lines = [
      'Name,Billing Street,Billing City,Shipping Street,Shipping City,State,ZIP,Extra',
      'Ann Lee,1 Main St,Norwich,1 Main Street,Norwich,VT,05055,Apt 2',
    ];
    expect((await read(lines, { mapping: { addressLine3: 'Extra' } })).imported).toBe(1);
  });

  test('a flat that could be in either is refused', async () => {
    const lines = ['Name,Home Street,Work Street,Apt,City,State,ZIP', `Ann Lee,9 Elm St,${HOME}`];
    await expect(read(lines, { mapping: { addressLine1: 2 } })).rejects.toThrow(
      /"Apt".*may be part/,
    );
  });

  test('a second address that first differs far down is refused', async () => {
    const header = ['Billing', 'Shipping']
      .map((group) => HEADER.replace(/\w+/g, `${group} $&`))
      .join(',');
    const same = [header, ...Array(300).fill(`${ANN},${ANN}`), `${ANN},,,,,`];
    expect((await read(same)).imported).toBe(301);
    await expect(read([...same, `${ANN},Ann Lee,${BOX}`])).rejects.toThrow('differ in row 303');
  });

  test.each([
    '1 Main St; 9 Elm St',
    '1 Main St\n9 Elm Street',
    '1 Main St and 9 Elm Ave Apt 2',
    'Home: 1 Main St / Work: 9 Elm St',
    '1 Main St ::: Dock 4',
    'Town Hall, Barre, VT 05641, 1 Main St',
    'Hauptstraße 5, Ringweg 7',
    'PO Box 1, PO Box 2',
    '12 Broadway / 40 Elm Circle',
  ])('the cell %j is rejected', async (cell) => {
    expect(await envelope(HEADER, ANN.replace('1 Main St', `"${cell}"`))).toMatch(
      'addressLine1 holds a second address',
    );
  });

  test.each([
    '2 Rose Court, 1 Main St',
    '1 Main St, PO Box 2',
    '1 Main St & 5th Ave',
    '1 Lewis and Clark Rd',
  ])('the cell %j is one address', async (cell) => {
    expect(await envelope(HEADER, ANN.replace('1 Main St', `"${cell}"`))).toBe(
      `Ann Lee|${cell}|${NORWICH}`,
    );
  });
});

describe('names', () => {
  test.each([
    ['NL', 'Voornaam,Tussenvoegsel,Achternaam', 'Jan,van der,Berg', 'Jan van der Berg'],
    [
      'NL',
      'Aanhef,Voorletters,Tussenvoegsel,Naam',
      'Dhr.,J.P.,van der,Berg',
      'Dhr. J.P. van der Berg',
    ],
    ['NL', 'First Name,Prefix,Last Name', 'Jan,van der,Berg', 'Jan van der Berg'],
    ['US', 'Name,Middle Name', 'Ann Lee,Marie', 'Ann Marie Lee'],
    ['NL', 'Voornaam,Naam', 'Jan,Jansen', 'Jan Jansen'],
    ['GB', 'Title,Initials,Surname', 'Mrs,A,Smith', 'Mrs A Smith'],
    ['GB', 'Title,Initials,Forename,Surname', 'Dr,A J,Ann,Smith', 'Dr Ann J Smith'],
    ['GB', 'Title,Name', 'Dr,Dr Ann Smith', 'Dr Ann Smith'],
    ['US', 'Prefix,First,Middle,Last,Suffix', 'Rev.,Al,Quinn,Lee,Jr.', 'Rev. Al Quinn Lee Jr.'],
    ['US', 'Salutation,First Name,Last Name,Title', 'Ms.,Ann,Lee,VP Sales', 'Ms. Ann Lee'],
    ['US', 'Salutation,Name', 'Dear Ann,Ann Lee', 'Ann Lee'],
    ['US', 'Name Title,First Name,Last Name', 'Mr. Lee,Bob,Lee', 'Mr. Bob Lee'],
    ['US', 'First Name,Last Name,Generation', 'Bob,Lee,Sr', 'Bob Lee Sr'],
    ['US', 'buyer-name,recipient-name', 'Bob Ray,Ann Lee', 'Ann Lee'],
    ['DE', 'Anrede,Titel,Vorname,Name', 'Frau,Prof. Dr.,Eva,Roth', 'Frau Prof. Dr. Eva Roth'],
    ['ES', 'Nombre,Primer apellido,Segundo apellido', 'Ana,García,Ruiz', 'Ana García Ruiz'],
    ['JP', 'First Name,Last Name', '太郎,山田', '山田 太郎'],
    ['JP', 'First Name,Last Name', 'Taro,Yamada', 'Taro Yamada'],
    ['CN', 'First Name,Last Name', '伟,王', '王伟'],
    ['US', 'First Name,Last Name', '민수,김', '김민수'],
    ['HU', 'Keresztnév,Vezetéknév', 'János,Kovács', 'Kovács János'],
  ])('%s %s = %s', async (country, header, row, name) => {
    const code =
      { NL: '1012 AB', GB: 'LS1 4AP', JP: '100-0005', CN: '100000', HU: '1016' }[country] ??
      '05055';
    const lines = [`${header},Address,City,State,ZIP`, `${row},1 Main St,Town,VT,${code}`];
    expect((await read(lines, { defaultCountry: country })).rows).toMatchObject([{ name }]);
  });
});

describe('exports', () => {
  const QUICKBOOKS =
    ',Active Status,Customer,Balance,Company,Mr./Ms./...,First Name,M.I.,Last Name,Primary Contact,Main Phone,Job Title,Main Email,' +
    'Bill to 1,Bill to 2,Bill to 3,Bill to 4,Bill to 5,Ship to 1,Ship to 2,Ship to 3,Ship to 4,Ship to 5,Customer Type,Terms,Account No.';
  const xero = (kind: string) =>
    'AttentionTo,AddressLine1,AddressLine2,AddressLine3,AddressLine4,City,Region,PostalCode,Country'.replace(
      /\w+/g,
      `${kind}$&`,
    );
  const XERO = `*ContactName,AccountNumber,EmailAddress,FirstName,LastName,${xero('PO')},${xero('SA')},PhoneNumber,BankAccountName,LegalName`;
  const shopify = (kind: string) =>
    'Name,Street,Address1,Address2,Company,City,Zip,Province,Country,Phone'.replace(
      /\w+/g,
      `${kind} $&`,
    );
  const SHOPIFY = `Name,Email,Shipping,Lineitem name,${shopify('Billing')},${shopify('Shipping')},Notes,Vendor,Location`;
  const twice = (cells: string) => `${cells},${cells}`;
  const woo = (form: string, names: string) =>
    ['billing', 'shipping']
      .map((kind) => names.replace(/[^,]+/g, form.replace('*', kind)))
      .join(',');

  test.each([
    [
      'QuickBooks, a person',
      QUICKBOOKS,
      `,Active,"Lee, Ann",5.00,,Ms.,Ann,,Lee,,,,,Ann Lee,1 Main St,"${NORWICH}",,,Dock,9 Elm St,"Barre, VT 05641",,,,,7`,
      `Ms. ${AT_HOME}`,
    ],
    [
      'QuickBooks, a firm',
      QUICKBOOKS,
      `,Active,Acme:Roof,5.00,"Acme, Inc.",,,,,,,,,"Acme, Inc.",Attn: Bob Ray,1 Main St,Suite 4,"${NORWICH}"`,
      `Acme, Inc.|Attn: Bob Ray|1 Main St, Suite 4|${NORWICH}`,
    ],
    [
      'QuickBooks, abroad',
      QUICKBOOKS,
      ',Active,Bo Roy,,,,,,,,,,,Bo Roy,5 King St W,"Toronto, ON M5H 1A1",Canada',
      'Bo Roy|5 King St W|Toronto ON M5H 1A1',
    ],
    [
      'Xero, a firm',
      XERO,
      'Acme,A1,a@example.test,Ann,Lee,,PO Box 9,,,,Norwich,VT,05055,USA,,9 Elm St,,,,Barre,VT,05641,USA',
      `Ann Lee|Acme|PO Box 9|${NORWICH}`,
    ],
    ['Xero, a person', XERO, 'Ann Lee,,,,,Ann Lee,1 Main St,,,,Norwich,VT,05055', AT_HOME],
    [
      'WooCommerce',
      `order_id,${woo('*_$&', 'first_name,last_name,company,address_1,address_2,city,state,postcode,country')}`,
      `7,${twice('Ann,Lee,,1 Main St,,Norwich,VT,05055,US')}`,
      AT_HOME,
    ],
    [
      'WooCommerce orders',
      `Order Number,${woo('$& (*)', 'First Name,Last Name,Address 1&2,City,State Code,Postcode,Country Code')},Item #,Name`,
      `7,${twice('Ann,Lee,1 Main St,Norwich,VT,05055,US')},1,Mug`,
      AT_HOME,
    ],
    [
      'Stripe payments',
      'id,Description,Customer Email,Card Name,Card Address Line1,Card Address Line2,Card Address City,Card Address State,Card Address Country,Card Address Zip,Card Issue Country,Card AVS Line1 Status',
      'ch_1,Mug,a@example.test,Ann Lee,1 Main St,,Norwich,VT,US,05055,CA,pass',
      AT_HOME,
    ],
    [
      'Stripe customers',
      'id,Email,Name,Address Line1,Address Line2,Address City,Address State,Address Postal Code,Address Country,Card Name,Card Address Zip',
      'cus_1,a@example.test,Ann Lee,1 Main St,,Norwich,VT,05055,US,A LEE,05641',
      AT_HOME,
    ],
    [
      'Shopify orders',
      SHOPIFY,
      `#1001,,5.00,Mug,${twice('Ann Lee,"1 Main St, Apt 2",1 Main St,Apt 2,,Norwich,05055,VT,US,')},,Acme,`,
      `Ann Lee|1 Main St|Apt 2|${NORWICH}`,
    ],
    [
      'Shopify, Japan',
      SHOPIFY,
      `#1001,,5.00,Mug,${twice('Taro Yamada,1-1 Marunouchi,1-1 Marunouchi,,,Chiyoda,100-0005,JP-13,JP,')}`,
      'Taro Yamada|1-1 Marunouchi|Chiyoda, Tokyo|100-0005',
    ],
    [
      'Shopify, a code with no name',
      SHOPIFY,
      `#1001,,5.00,Mug,${twice('Kim,1 Sejong-daero,1 Sejong-daero,,,Jung-gu,04524,KR-11,KR,')}`,
      'state "KR-11" is a code: give its name',
    ],
    [
      'PayPal',
      'Date,Name,From Email Address,Shipping Address,Address Status,Item Title,Option 1 Name,Address Line 1,Address Line 2/District/Neighborhood,Town/City,State/Province/Region/County/Territory/Prefecture/Republic,Zip/Postal Code,Country,Contact Phone Number,Country Code',
      '1/2/2027,Ann Lee,a@example.test,"Ann, Lee, 1 Main St, Apt 2, Norwich, VT, 05055, United States",Confirmed,Mug,Size,1 Main St,Apt 2,Norwich,VT,05055,United States,,US',
      `Ann Lee|1 Main St|Apt 2|${NORWICH}`,
    ],
    [
      'Etsy',
      'Order ID,Buyer User ID,Full Name,First Name,Last Name,Number of Items,Street 1,Street 2,Ship City,Ship State,Ship Zipcode,Ship Country,Buyer',
      '7,al,Ann Lee,Ann,Lee,1,1 Main St,,Norwich,VT,05055,United States,Al',
      AT_HOME,
    ],
    [
      'Salesforce',
      'Salutation,First Name,Last Name,Title,Account Name,Mailing Street,Mailing City,Mailing State/Province,Mailing Zip/Postal Code,Other Street,Other City,Contact Owner,Owner Name',
      ',Ann,Lee,CEO,Acme,1 Main St,Norwich,VT,05055,9 Elm St,Barre,Bob Ray,Bob Ray',
      `Ann Lee|Acme|1 Main St|${NORWICH}`,
    ],
    [
      'Outlook',
      "Title,First Name,Middle Name,Last Name,Suffix,Company,Department,Business Street,Business City,Home Street,Home Street 2,Home City,Home State,Home Postal Code,Home Country/Region,Home Address PO Box,Initials,Office Location,Assistant's Name",
      'Dr.,Ann,,Lee,,,Sales,,,1 Main St,,Norwich,VT,05055,,9,A.L.,Room 12,Bob Ray',
      `Dr. Ann Lee|1 Main St|PO Box 9|${NORWICH}`,
    ],
    [
      'Google Contacts',
      'First Name,Last Name,Name Prefix,Phonetic First Name,Organization Name,Organization Title,Address 1 - Label,Address 1 - Formatted,Address 1 - Street,Address 1 - City,Address 1 - PO Box,Address 1 - Region,Address 1 - Postal Code,Address 1 - Extended Address,Address 2 - Street,Address 2 - City',
      `Ann,Lee,,An,,CEO,Home,"1 Main St\nApt 2\n${NORWICH}",1 Main St,Norwich,,VT,05055,Apt 2,9 Elm St,Barre`,
      `Ann Lee|1 Main St|Apt 2|${NORWICH}`,
    ],
    [
      'Mailchimp',
      'Email Address,First Name,Last Name,Address,OPTIN_IP,CC,REGION,TAGS',
      'a@example.test,Ann,Lee,1 Main St  Norwich  VT  05055  US,192.0.2.1,us,NH,',
      AT_HOME,
    ],
    [
      'HubSpot',
      'Record ID,First Name,Last Name,Contact owner,Street Address,City,State/Region,Postal Code,Country/Region,IP City,IP Country',
      '7,Ann,Lee,Bob Ray,1 Main St,Norwich,Vermont,05055,United States,Barre,Canada',
      AT_HOME,
    ],
  ])('%s', async (_, header, row, printed) => expect(await envelope(header, row)).toBe(printed));

  test("Shopify's Street, which ends with line 2, does not repeat it when mapped", async () => {
    const row = `#1001,,5.00,Mug,${twice('Ann Lee,"1 Main St, Rear",1 Main St,Rear,,Norwich,05055,VT,US,')}`;
    expect(await envelope(SHOPIFY, row, { mapping: { addressLine1: 'Shipping Street' } })).toBe(
      `Ann Lee|1 Main St, Rear|${NORWICH}`,
    );
  });
});
