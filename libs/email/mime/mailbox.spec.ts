import fc from 'fast-check';
import { formatMailbox, parseMailbox } from './mailbox.js';

test.each([
  ['ann@example.test', '', 'ann@example.test'],
  [' <Ann+x@EXAMPLE.test> ', '', 'Ann+x@example.test'],
  ['"Doe, Jane" <j@example.test>', 'Doe, Jane', 'j@example.test'],
  ['Acme, Inc. <j@example.test>', 'Acme, Inc.', 'j@example.test'],
  ['"Ann \\"A\\" <1>" <j@example.test>', 'Ann "A" <1>', 'j@example.test'],
  ['info@bücher.test', '', 'info@xn--bcher-kva.test'],
  ['山田 <山田@example.test>', '山田', '山田@example.test'],
  ['"a b"@example.test', '', '"a b"@example.test'],
])('%s is one mailbox', (text, name, address) => {
  expect(parseMailbox(text)).toEqual({ name, address });
});

test.each([
  '',
  'ann',
  'ann@',
  '@example.test',
  'ann@example',
  'ann@example..test',
  'ann@-example.test',
  'ann@127.0.0.1',
  'ann@bücher.test/x',
  'a..b@example.test',
  'Ann ann@example.test',
  'a@example.test, b@example.test',
  'a@example.test, Bob <b@example.test>',
  'Ann <a@example.test>, Bob <b@example.test>',
  'Ann <a@example.test',
  'Ann\r\nBcc: eve <a@example.test>',
  'a\r\n@example.test',
  'a\u200b@example.test',
  `${'a'.repeat(65)}@example.test`,
])('%j is refused', (text) => {
  expect(parseMailbox(text)).toBeUndefined();
});

test('a formatted mailbox reads back the same', () => {
  const names = fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }));
  const readsBack = (name: string) => {
    const mailbox = { name, address: 'ann@example.test' };
    expect(parseMailbox(formatMailbox(mailbox))).toEqual(mailbox);
  };
  fc.assert(fc.property(names, readsBack), { seed: 5, numRuns: 500 });
});
