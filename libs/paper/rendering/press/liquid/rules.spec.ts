import fc from 'fast-check';
import { fonts, letterText } from '../../../../../test/support/letter-text.js';

const shown = {
  whole: ['1.250', { number: '1250' }],
  euros: ['1.250,50 €', { number: '1250.5' }],
  nothing: ['$0.00', { number: '0' }],
  rate: ['15%', { number: '0.15' }],
  due: ['05/03/2027', { date: '2027-03-05' }],
  later: ['01/04/2027', { date: '2027-04-01' }],
  clock: ['14.03.2027 02:30', { date: '2027-03-14T02:30:00' }],
  no: ['FALSCH', { boolean: false }],
  yes: ['Y', { boolean: true }],
  doubt: ['03/04/2027', { unclear: 'either order' }],
};
const pick = (at) =>
  Object.fromEntries(Object.entries(shown).map(([name, both]) => [name, both[at]]));
const lines = [
  { item: '**Pen** | {{ x }}', qty: 10, price: '1.10', taxed: true, on: '2027-10-01' },
  { item: 'ink', qty: 9, price: '2.20', taxed: 'FALSE', on: '2027-02-01' },
];
const fields = { ...pick(0), lines, off: false, zero: 0, none: [], who: { first: 'Ann' } };
const print = (body, options = {}, more = {}) =>
  letterText(body, { ...fields, ...more }, { meanings: pick(1), ...options }).replace(
    /[\u00A0\u202F]/g,
    ' ',
  );
const holds = (condition, more = {}, options = {}) =>
  print(`{% if ${condition} %}y{% else %}n{% endif %}`, options, more) === 'y';

describe('a field', () => {
  test('prints as shown', () => {
    expect(
      print('{{ euros }} {{ due }} {{ no }} {{ doubt }} {{ off }} {{ zero }} {{ euros.size }}'),
    ).toBe('1.250,50 € 05/03/2027 FALSCH 03/04/2027 false 0 10');
  });

  test.each(['off', 'no', 'zero', 'nothing', 'none', 'absent', 'lines[1].taxed'])(
    '%s is false everywhere',
    (name) => {
      const body = `{% if ${name} %}a{% elsif yes and ${name} %}b{% elsif absent or ${name} %}c{% endif %}`;
      expect(
        print(`${body}{% unless ${name} %}d{% endunless %}{% if not ${name} %}e{% endif %}`),
      ).toBe('de');
    },
  );

  test.each([
    'no == false',
    'no == off',
    'no == "FALSCH"',
    'no != true',
    'yes == true',
    'who.first != false',
    'who.first != true',
    'whole == 1250',
    'whole > 999',
    'euros > whole',
    'euros == 1250.50',
    'rate < 1',
    'due < later',
    'due == "2027-03-05"',
    'due == "today"',
    'later > "now"',
    'clock == "2027-03-14"',
    'euros contains "€"',
    'doubt != "soon"',
    'doubt != blank',
    'absent == nil',
    'none == empty',
  ])('%s holds', (condition) => expect(holds(condition)).toBe(true));

  test('case and default agree with if', () => {
    expect(print('{% case whole %}{% when 1.25 %}a{% when 1250 %}b{% endcase %}')).toBe('b');
    expect(print('{% case no %}{% when true %}a{% when false %}b{% endcase %}')).toBe('b');
    expect(print('{{ no | default: "a" }} {{ off | default: "a" }} {{ no | default: "" }}')).toBe(
      'a a FALSCH',
    );
    expect(print('{{ nothing | default: "a" }} {{ off | default: "a", allow_false: true }}')).toBe(
      '$0.00 false',
    );
  });

  test('of the address is never yes or no', () => {
    expect(holds('country', {}, { address: { country: 'NO' } })).toBe(true);
  });

  test.each([
    ['{{ doubt | date }}', 'doubt is not a date: either order'],
    ['{% if doubt %}{% endif %}', 'doubt is not true or false'],
    ['{% if doubt == due %}{% endif %}', 'doubt is not a date'],
    ['{% if due > 5 %}{% endif %}', 'not a date'],
    ['{{ due | plus: 1 }}', 'due is not a number'],
    ['{{ off | money: "EUR" }}', 'off is not a number'],
    ['{{ whole | date }}', 'whole is not a date'],
    ['{{ "2027-02-30" | date }}', 'not a date'],
    ['{{ "1e3" | plus: 1 }}', 'not a number'],
    ['{{ who.first | number: 2 }}', 'who.first is not a number'],
    ['{{ lines | sum: "item" }}', 'lines[0].item is not a number'],
    ['{{ lines | sum: "prize" }}', 'no number for item 1'],
    ['{% for n in (1..due) %}{% endfor %}', 'due is not a number'],
    ['{% capture c %}{{ whole }}{% endcapture %}{{ c | plus: 5 }}', 'not a number'],
    ['{{ whole | divided_by: zero }}', 'divided by zero'],
    ['{{ whole | money: "EURO" }}', 'code of a currency'],
    ['{{ whole | money }}', 'code of a currency'],
    ['{{ due | date: "dd/MM/yyyy" }}', 'must look like'],
    ['{{ lines }}', '{{ lines }} is a list'],
    ['{{ who }}', '{{ who }} is an object'],
    ['{{ who | upcase }}', 'An object is used'],
    ['{{ "a" | append: lines }}', 'A list is used'],
    ['{{ lines | join }}', 'An object is used'],
    ['{{ lines | sample }}', 'differ from its proof'],
    [
      '{% assign n = 9.5 %}{% for i in (1..99) %}{% assign n = n | times: n %}{% endfor %}',
      'digits',
    ],
  ])('%s is refused', (body, reason) => expect(() => print(body)).toThrow(reason));
});

test.each([
  ['whole | plus: 5', '1255'],
  ['whole | strip | plus: 5', '1255'],
  ['euros | minus: 0.5', '1250.00'],
  ['whole | times: rate', '187.5'],
  ['"12500.50" | minus: "75.00"', '12425.50'],
  ['12500.50 | minus: 75', '12425.50'],
  ['0.1 | plus: 0.2', '0.3'],
  ['"200.00" | times: 0.075', '15.00'],
  ['"9007199254740993" | plus: 1', '9007199254740994'],
  ['100 | divided_by: 3', '33.333333333333'],
  ['100 | divided_by: 3 | times: 3 | floor', '100'],
  ['-7 | modulo: 3', '2'],
  ['1.005 | round: 2', '1.01'],
  ['-2.5 | round', '-3'],
  ['-0.001 | round: 2', '0.00'],
  ['1.005 | money: "USD"', '$1.01'],
  ['-0.001 | money: "usd"', '$0.00'],
  ['1250.5 | money: "JPY"', '¥1,251'],
  ['euros | number', '1,250.50'],
  ['lines | sum: "price"', '3.30'],
  ['none | sum', '0'],
  ['lines | sort: "qty" | map: "qty" | join: ","', '9,10'],
  ['lines | sort: "on" | map: "qty" | first', '9'],
  ['lines | where: "taxed" | map: "qty" | join', '10'],
  ['lines | reject: "taxed" | sum: "qty"', '9'],
  ['lines | where: "price", 2.2 | map: "item" | join', 'ink'],
  ['lines | where_exp: "line", "line.taxed" | size', '1'],
  ['lines | find_index_exp: "line", "line.price > 2"', '1'],
  ['lines | group_by: "taxed" | map: "name" | join', 'true FALSE'],
  ['"1.0,1.00,10,9" | split: "," | uniq | sort | join', '1.0 9 10'],
  ['"a10,100,A2" | split: "," | sort_natural | join', '100 A2 a10'],
  ['due | slice: 0, 2', '05'],
  ['who.first | truncate: 2, "" | upcase', 'AN'],
])('{{ %s }} is %s', (expression, expected) => expect(print(`{{ ${expression} }}`)).toBe(expected));

test("an invoice's lines fill a table, and their text stays text", () => {
  const row = '|{{ line.item }}|{{ line.price | times: line.qty | money: "EUR" }}|';
  const body = `|Item|Sum|\n|-|-:|\n{% for line in lines %}\n${row}\n{% endfor %}`;
  expect(print(body, { locale: 'de-DE' })).toBe('Item|Sum\n**Pen** | {{ x }}|11,00 €\nink|19,80 €');
});

test('a sample stands for a number, a date and a list', () => {
  const body =
    '{{ a }} {{ b | money: "USD" }} {{ c | date }} {% for l in d %}{{ l.item }}{% endfor %} {{ d | sum: "n" }}';
  expect(letterText(body, {}, { sample: true })).toBe('[a] $1.00 March 5, 2027 [item] 1');
});

describe('a date', () => {
  test.each([
    ['en-GB', '%-d%q %B %Y', '5th March 2027'],
    ['de-DE', '%A, %-d. %B %Y', 'Freitag, 5. März 2027'],
    ['fr-FR', '%a %e %^B', 'ven.  5 MARS'],
    ['pl-PL', '%-d %B %Y', '5 marca 2027'],
    ['pl-PL', '%B %Y', 'marzec 2027'],
    ['ru-RU', '%d %B', '05 марта'],
    ['fi-FI', '%-d. %B', '5. maaliskuuta'],
    ['de-DE', '%x', '05.03.2027'],
    ['en-US', '%F %D %j %U %V %W %%F', '2027-03-05 03/05/27 064 09 09 09 %F'],
  ])('in %s with %s is %s', (locale, format, expected) => {
    expect(print(`{{ due | date: "${format}" }}`, { locale })).toBe(expected);
  });

  test.each([
    ['"2027-01-01" | date', 'January 1, 2027'],
    ['"2027-01-01" | date: "%F", "Pacific/Honolulu"', '2027-01-01'],
    ['"5 March 2027" | date_to_long_string', '05 March 2027'],
    ['clock | date: "%F %R"', '2027-03-14 02:30'],
    ['"2027-01-01T03:00:00Z" | date: "%F %R %Z %:z"', '2026-12-31 22:00 EST -05:00'],
    ['"now" | date', 'March 4, 2027'],
    ['"today" | date: "%F %R", "Asia/Tokyo"', '2027-03-05 11:30'],
    ['"now" | date: "%R", 360', '20:30'],
    ['"now" | date: "%s" | plus: 86400 | date', 'March 5, 2027'],
    ['"2027-11-01" | date: "%s" | plus: 2592000 | date', 'December 1, 2027'],
  ])('in New York, {{ %s }} is %s', (expression, expected) => {
    expect(print(`{{ ${expression} }}`, { timeZone: 'America/New_York' })).toBe(expected);
  });

  test('is not the word "today" in a field', () => {
    expect(() => letterText('{{ a | date }}', { a: 'today' })).toThrow('a is not a date');
  });
});

describe('text stored by 0.1.0', () => {
  test.each([
    ['{{ a | plus: 5 }}', '1,250.00'],
    ['{{ a | plus: 5 }}', '1.250'],
    ['{{ a | date }}', '03/05/2027'],
    ['{{ a | date }}', '46451'],
    ['{% if a == 1250 %}{% endif %}', '1,250.00'],
    ['{% if a < "2027-04-01" %}{% endif %}', '03/05/2027'],
    ['{% if a > "01/06/2027" %}{% endif %}', '03/05/2027'],
    ['{% if a %}{% endif %}', 'Nein'],
    ['{% if a == true %}{% endif %}', 'X'],
  ])('is refused by a new campaign in %s if it is %s', (body, a) => {
    expect(() => letterText(body, { a })).toThrow(/^a is not/);
  });

  test.each(['FALSE', 'FAUX', '0', '$0.00', '0,00 EUR'])(
    'is false in a new campaign if it is %s',
    (a) => {
      expect(holds('a', { a })).toBe(false);
    },
  );

  test('keeps its wording in a campaign that 0.1.0 made', () => {
    const body =
      '{{ a | date: "%B" }} {{ b | plus: 1 }} {% if c %}yes{% endif %} {{ "now" | date: "%F" }}';
    const stored = { a: '03/05/2027', b: '1200.50', c: 'FALSE' };
    expect(letterText(body, stored, { released: true })).toBe('March 1201.5 yes 2027-03-05');
  });
});

describe('in several locales', () => {
  const MONTHS = {
    'en-US':
      'January February March April May June July August September October November December',
    'de-DE': 'Januar Februar März April Mai Juni Juli August September Oktober November Dezember',
    'fr-FR': 'janvier février mars avril mai juin juillet août septembre octobre novembre décembre',
    'pl-PL':
      'stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia',
  };
  const DECIMAL_MARKS = {
    'en-GB': '.',
    'en-IN': '.',
    'de-CH': '.',
    'de-DE': ',',
    'fr-FR': ',',
    'sv-SE': ',',
  };

  test('any date survives printing, in any time zone', () => {
    const days = fc.date({
      min: new Date('1900-01-01'),
      max: new Date('2100-01-01'),
      noInvalidDate: true,
    });
    const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
    const property = fc.property(
      days,
      zones,
      fc.constantFrom(...Object.keys(MONTHS)),
      (day, timeZone, locale) => {
        const meanings = { a: { date: day.toISOString().slice(0, 10) } };
        const month = MONTHS[locale].split(' ')[day.getUTCMonth()];
        expect(
          letterText('{{ a | date: "%-d %B %Y" }}', { a: 'shown' }, { meanings, locale, timeZone }),
        ).toBe(`${day.getUTCDate()} ${month} ${day.getUTCFullYear()}`);
      },
    );
    fc.assert(property, { seed: 12, numRuns: 300 });
  });

  test('any difference of amounts survives printing, to the cent', () => {
    const mills = fc.bigInt({ min: 0n, max: 10n ** 20n });
    const written = (amount) => ({
      number: `${amount / 1000n}.${String(amount % 1000n).padStart(3, '0')}`,
    });
    const filters = fc.constantFrom('money: "EUR"', 'number: 2');
    const property = fc.property(
      mills,
      mills,
      filters,
      fc.constantFrom(...Object.keys(DECIMAL_MARKS)),
      (a, b, filter, locale) => {
        const meanings = { a: written(a), b: written(b) };
        const text = letterText(
          `{{ a | minus: b | ${filter} }}`,
          { a: 'a', b: 'b' },
          { meanings, locale },
        );
        const cents = ((a > b ? a - b : b - a) + 5n) / 10n;
        expect(BigInt(text.replace(/\D/g, ''))).toBe(cents);
        expect(/(\D)\d\d\D*$/.exec(text)[1]).toBe(DECIMAL_MARKS[locale]);
        expect(/[-−]/.test(text)).toBe(a < b && cents > 0n);
      },
    );
    fc.assert(property, { seed: 12, numRuns: 300 });
  });

  test('the fonts have every character of an amount or a date', () => {
    const locales =
      'en-US en-GB en-IN de-AT de-CH fr-FR fr-CH fr-CA es it pt-BR nl sv nb da fi pl cs hu ro tr el bg ru uk vi he ar-EG ar-MA fa';
    for (const locale of locales.split(' ')) {
      const amounts = 'EUR USD GBP CHF JPY INR ILS TRY UAH RUB KRW VND PLN NGN PHP THB XOF'
        .split(' ')
        .map((code) => `{{ -1234567.5 | money: "${code}" }}`);
      const text = letterText(
        `${amounts.join(' ')} {{ "now" | date: "%c %x %X %a %b %Z" }}`,
        {},
        { locale },
      );
      expect(() => fonts.assertPrintable(text, locale)).not.toThrow();
    }
  });
});

describe('a number that nobody wrote out', () => {
  const json = { owed: 12500.5, paid: 75, rate: 1.125, hours: 1.5 };

  test.each([
    ['{{ owed | minus: paid }} {{ hours }} {{ hours | number }}', 'en-US', '12425.50 1.5 1.5'],
    ['{{ whole | plus: 5 }} {{ euros | minus: 75 }} {{ rate }}', 'de-DE', '1255 1175,50 1,125'],
    ['{{ owed | minus: paid | append: " €" }}', 'fr-FR', '12425,50 €'],
    ['{{ owed | minus: paid }} {{ lines[0].price }}', 'de-CH', '12425.50 1.10'],
    ['{% capture n %}{{ owed | plus: 1 }}{% endcapture %}{{ n | number: 1 }}', 'de-DE', '12.501,5'],
  ])('%s in %s is %s', (body, locale, text) => {
    expect(print(body, { locale }, json)).toBe(text);
  });
});

test('an amount keeps its currency, unless it is converted', () => {
  const more = { rows: [{ n: '$1,250.50' }, { n: 'CAD 1.25' }] };
  for (const amount of ['euros', 'euros | minus: 1', 'rows | sum: "n"']) {
    expect(() => print(`{{ ${amount} | money: "USD" }}`, {}, more)).toThrow(/used as one in USD/);
  }
  expect(() => print('{{ euros | plus: nothing }}')).toThrow('An amount in € is used as one in $');
  expect(print('{{ euros | times: 2 | money: "USD" }}')).toBe('$2,501.00');
  expect(print('{{ rows | sum: "n" | money: "CAD" }}', {}, more)).toBe('CA$1,251.75');
});

test.each([
  ['2027-03-05T00:00:00+01:00', 'UTC', '', '2027-03-05 00:00'],
  ['2027-03-05 23:30:00 -0500', 'UTC', '', '2027-03-05 23:30'],
  ['2027-03-05 23:30:00 -0500', 'UTC', ', "UTC"', '2027-03-06 04:30'],
  ['2027-03-05 23:30:00 UTC', 'Europe/Berlin', '', '2027-03-06 00:30'],
])('the instant %s in %s%s is %s', (at, timeZone, zone, text) => {
  expect(print(`{{ at | date: "%F %R"${zone} }}`, { timeZone }, { at })).toBe(text);
});
