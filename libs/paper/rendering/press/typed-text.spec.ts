import fc from 'fast-check';
import { letterBlocks, letterText } from '../../../../test/support/letter-text.js';

test.each([
  '15. März 2027\n30. September 2027',
  '15. März 2027\n\n30. September 2027',
  '1. März 2027\n1. April 2027\n1. Mai 2027',
  '05. März\n06. März\n20. März',
  '15. 3. 2027',
  'Fällig am\n1. März 2027',
  '2027.',
  '1) One\n2) Two\n7) Seven',
  '- 75.00\n- 20.00',
  '- £75.00',
  '+ 49 30 1234567',
  '+ VAT',
  '-',
  '* Terms apply.',
  '# 4711',
  '#',
  '> 30 days overdue',
  '>= 5 years',
  'Total\n=====',
  'Total\n--',
  '________________\nSignature',
  'Date: __/__/____ or ___ ___',
  '3*4*5 and 2**3 or 4**5',
  'Liebe Kund*innen und Mitarbeiter*innen',
  'Card ****1234**** or ***-**-6789 or **** **** 4242',
  'Price (*) and postage (*)',
  '£5* or £10*',
  'INV_2027_03_A',
  'O`Brien and D`Arcy',
  '~~~~~~\nAfter',
  '* * *',
  `"Quoted" it's (c) (tm) +- 1/2 ... -- --- 10x20`,
])('%j prints as typed', (typed) => {
  expect(letterText(typed)).toBe(typed);
});

test('a line that starts with a number is not indented as a list', () => {
  expect(letterBlocks('15. März 2027\nBerlin')).toMatchObject([{ kind: 'paragraph' }]);
});

test('dashes under text are a rule, and a heading keeps its last #', () => {
  expect(letterBlocks('75.00\n-----\n## Invoice #')).toMatchObject([
    { kind: 'paragraph' },
    { kind: 'rule' },
    { kind: 'heading', runs: [{ text: 'Invoice #' }] },
  ]);
});

test('markup that is meant still works', () => {
  const body = '1. a\n   1. x\n   2. y\n2. b\n\nText\n\n- a\n- b\n\n> Quote\n\n# 2027 report';
  expect(letterText(body)).toBe(
    '1. a\n1. x\n2. y\n2. b\n\nText\n\n• a\n• b\n\nQuote\n\n2027 report',
  );
  const [{ runs }] = letterBlocks('**5**-*{{ a }}*. _b_ ***c*** \\*d\\* 3\\*4', { a: 'x' });
  expect(runs.map(({ text }) => text).join('')).toBe('5-x. b c *d* 3*4');
});

test('marks beside a value stay', () => {
  const fields = { a: '3', b: '4', c: 'Pen' };
  expect(letterText('{{ a }}*{{ b }}*{{ a }} {{ a }}_{{ b }}_{{ a }}', fields)).toBe('3*4*3 3_4_3');
  expect(letterText('- {{ a }}\n\nor\n\n- {{ c }}', fields)).toBe('- 3\n\nor\n\n• Pen');
});

test('a row with more cells than its header is refused', () => {
  expect(() => letterText('|a|b|\n|-|-|\n|1|2|3|')).toThrow('more cells');
  expect(letterText('a|b\n-|-\n|1 \\| 2|3| |')).toBe('a|b\n1 | 2|3');
});

test('any lines that start with numbers keep them', () => {
  const line = fc
    .tuple(fc.nat(31), fc.constantFrom('.', ')'))
    .map(([n, mark]) => `${n}${mark} Mai`);
  const property = fc.property(fc.array(line, { minLength: 1 }), (lines) => {
    expect(letterText(lines.join('\n')).split(/\n+/)).toEqual(lines);
  });
  fc.assert(property, { seed: 12 });
});

test('a campaign made by 0.1.0 keeps the Markdown that it began with', () => {
  const text = letterText('1. a\n1. b\n\nTitle\n---\n+ 5', {}, { released: true });
  expect(text).toBe('1. a\n2. b\n\nTitle\n\n• 5');
});
