import fc from 'fast-check';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { decodeEncodedWords } from './encoded-words.js';
import { customHeader } from './headers.js';
import { formatMailbox, parseMailbox } from './mailbox.js';

const nameIn = (name: string) => parseMailbox(`${name} <z@example.test>`)?.name;

test.each([
  ['=?utf-8?q?Zo=C3=AB?=', 'Zoë'],
  ['=?UTF-8?B?Wm/Dqw==?=', 'Zoë'],
  ['Re: =?iso-8859-1?Q?Zo=EB_Lee?= writes', 'Re: Zoë Lee writes'],
  ['=?windows-1252?q?=80_5?=', '€ 5'],
  ['=?iso-2022-jp?b?GyRCJDMbKEI=?=', 'こ'],
  ['=?cp932?b?g2WDWINn?= =?CP932?b?g2U=?=', 'テストテ'],
  ['=?cp949?b?vsiz5w==?=', '안녕'],
  ['Your\r\n =?utf-8?q?caf=C3=A9?= is\n open', 'Your café is open'],
  ['=?utf-8?q?a?=\r\nBcc: eve', 'a\r\nBcc: eve'],
  ['=?utf-8?q?a?=\r\n \r\n b', 'a\r\n  b'],
  ['=?utf-8*en?q?a?=', 'a'],
  ['=?utf-8?q?Zo=C3?= =?utf-8?q?=AB?=', 'Zoë'],
  ['=?utf-8?q?Zo?=\r\n =?utf-8?q?=C3=AB?=', 'Zoë'],
  ['=?utf-8?q?r=C3=A9sum=C3=A9?=.pdf', 'résumé.pdf'],
  ['=?utf-8?q?a=0D=0ABcc:_eve?=', 'a Bcc: eve'],
])('%j reads %j', (written, meant) => {
  expect(decodeEncodedWords(written)).toBe(meant);
});

test.each([
  'Is 2+2=? Yes ?=',
  '=?no-such-charset?q?a?=',
  '=?utf-8?x?a?=',
  '=?utf-8?q?two words?=',
  '=?utf-8?b?not base64?=',
  '=?utf-8?q?=FF?=',
  '=?utf-8?q?a=00?=',
  'https://example.test/?a=?utf-8?q?b?=c',
  'a\r\n b',
])('%j stays as it is', (text) => {
  expect(decodeEncodedWords(text)).toBe(text);
});

test.each([
  ['=?utf-8?q?Lee=2C_Zo=C3=AB?=', 'Lee, Zoë'],
  ['"=?utf-8?q?Zo=C3=AB?="', 'Zoë'],
  ['=?utf-8?q?=3Ceve=40example=2Etest=3E=2C_=5C=22?=', '<eve@example.test>, \\"'],
  ['=?utf-8?q?Zo?=\n =?utf-8?q?=C3=AB?=', 'Zoë'],
  ['=?utf-8?q?Zo=C3=AB?= von\r\n Berg', 'Zoë von Berg'],
])('the name %j is %j', (written, name) => {
  expect(nameIn(written)).toBe(name);
});

test('a name is decoded once, however often it is stored and read', () => {
  const pieces = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant(' =?utf-8?q?a?= '));
  const names = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((all) => `a${all.join('')}`);
  const decodedOnce = (name: string) => {
    const mailbox = parseMailbox(`${encodeWord(name, 'B', 52)} <z@example.test>`);
    expect(mailbox.name).toBe(name);
    expect(parseMailbox(formatMailbox(mailbox))).toEqual(mailbox);
  };
  fc.assert(fc.property(names, decodedOnce), { seed: 5 });
});

test('a name too long to be read back once stored is refused', () => {
  expect(nameIn(encodeWord('"'.repeat(500), 'B'))).toBeUndefined();
});

test.each([
  ['=?utf-8?q?Zo=C3=AB?=', 'Zoë'],
  ['é =?utf-8?q?Zo=C3=AB?= é', 'é Zoë é'],
  [encodeWord('é'.repeat(600), 'B'), 'é'.repeat(600)],
])('a header of the sender is never encoded twice (%#)', (value, meant) => {
  const line = customHeader('X-Note', value).replaceAll('\r\n', '');
  expect(decodeEncodedWords(line)).toBe(`X-Note: ${meant}`);
});
