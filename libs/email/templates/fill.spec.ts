import fc from 'fast-check';
import { textFromHtml } from '#email/mime';
import { BLANK, edited } from './content.js';
import { fill } from './fill.js';

const template = (html: string, more = {}) => edited(BLANK, { html, ...more });

test('any value reads in the HTML as the text it is', () => {
  const content = template('<pre>[{{{A}}}]</pre>');
  const values = fc.oneof(fc.string(), fc.constantFrom('{{{B}}}', '$&', '<b>&amp;</b>'));
  const staysText = (A: string) => {
    expect(textFromHtml(fill(content, { A, B: 'b' }).html)).toBe(`[${A}]`);
  };
  fc.assert(fc.property(values, staysText), { seed: 5 });
});

test('a value cannot leave its attribute, and is not escaped outside the HTML', () => {
  const content = template('<a title="{{{A}}}">', { subject: '{{{A}}}', text: '{{{A}}}' });
  expect(fill(content, { A: `"'&\nx` })).toEqual({
    html: '<a title="&quot;&#39;&amp;\nx">',
    subject: `"'& x`,
    text: `"'&\nx`,
  });
});

test('a fallback stands in for a missing value, and not for an empty one or zero', () => {
  const content = template('{{{A}}}|{{ N }}|{{ other }}', {
    variables: [
      { key: 'A', type: 'string', fallback_value: 'a' },
      { key: 'N', type: 'number', fallback_value: 1 },
    ],
  });
  expect(fill(content, { A: null }).html).toBe('a|1|{{ other }}');
  expect(fill(content, { A: '', N: 0 }).html).toBe('|0|{{ other }}');
  expect(() => fill(content, { N: 'one' })).toThrow('template.variables.N must be a number');
  expect(() => fill(content, { A: {} })).toThrow('template.variables.A must be a string');
});

test.each(['A', 'constructor'])('{{{%s}}} with no value is refused', (key) => {
  expect(() => fill(template(`{{{${key}}}}`), {})).toThrow(`variables.${key} needs a value`);
});

test('values cannot multiply into a huge email', () => {
  const content = template('{{{A}}}'.repeat(100_000));
  expect(() => fill(content, { A: 'x'.repeat(100_000) })).toThrow('over 5 MB');
});

test.each(['{{#if A}}x{{/if}}', '{{{contact.name}}}', '{{{A|there}}}'])('%s is refused', (html) => {
  expect(() => template(html)).toThrow('only {{{KEY}}} is supported');
});
