import fc from 'fast-check';
import { Parser } from 'htmlparser2';
import { textFromHtml } from '#email/mime';
import { BLANK, edited } from './content.js';
import { fill } from './fill.js';
import { parseTemplate } from './parsed-template.js';

const FREE = async (_cost, step) => step();
const saved = (html: string, more = {}) => edited(BLANK, { html, ...more });
const filled = (content, values = {}, budget = FREE) =>
  fill(parseTemplate(content), values, budget);
const htmlOf = async (html: string, values = {}) => (await filled(saved(html), values)).html;

function hrefIn(html: string) {
  let href;
  new Parser({ onopentag: (_, attributes) => (href = attributes.href) }).end(html);
  return href;
}

test('any value reads in the HTML as the text it is', async () => {
  const values = fc.oneof(fc.string(), fc.constantFrom('{{{B}}}', '$&', '<b>&amp;</b>'));
  const staysText = async (A: string) => {
    expect(textFromHtml(await htmlOf('<pre>[{{{A}}}]</pre>', { A, B: 'b' }))).toBe(`[${A}]`);
  };
  await fc.assert(fc.asyncProperty(values, staysText), { seed: 5 });
});

test('a value cannot leave its attribute, and is not escaped outside the HTML', async () => {
  const content = saved('<a title="{{{A}}}">', { subject: '{{{A}}}', text: '{{{A}}}' });
  expect(await filled(content, { A: `"'&\nx` })).toEqual({
    html: '<a title="&quot;&#39;&amp;\nx">',
    subject: `"'& x`,
    text: `"'&\nx`,
  });
});

test('a fallback stands in for a missing value, and not for an empty one or zero', async () => {
  const content = saved('{{{A}}}|{{ N }}|{{ other }}', {
    variables: [
      { key: 'A', type: 'string', fallback_value: 'a' },
      { key: 'N', type: 'number', fallback_value: 1 },
    ],
  });
  expect((await filled(content, { A: null })).html).toBe('a|1|{{ other }}');
  expect((await filled(content, { A: '', N: 0 })).html).toBe('|0|{{ other }}');
  await expect(filled(content, { N: 'one' })).rejects.toThrow('variables.N must be a number');
  await expect(filled(content, { A: {} })).rejects.toThrow('variables.A must be a string');
});

test('an empty text stays empty, which means no text part', async () => {
  expect(await filled(saved('Hi', { text: '' }))).toEqual({ subject: null, html: 'Hi', text: '' });
});

test.each(['A', 'constructor'])('{{{%s}}} with no value is refused', async (key) => {
  await expect(htmlOf(`{{{${key}}}}`)).rejects.toThrow(`variables.${key} needs a value`);
});

test.each([
  '{{#if A}}x{{/if}}',
  '{{{contact.name}}}',
  '{{{A|there}}}',
  '{{{A}}',
  '{{A|html}}',
  '{{{<b>A</b>}}}',
  '%7B%7B%7Bcontact.name%7D%7D%7D',
  '%7B%7B%7BA|html}}}',
  '%7B%7B%23if%20A%7D%7D',
  '%257B%257B%257BA%257D%257D%257D',
])('%s is refused when saved', (html) => {
  expect(() => saved(html)).toThrow('only {{{KEY}}} is supported');
});

describe('a placeholder that an editor encoded', () => {
  const TOKEN = '%7B%7B%7BTOKEN%7D%7D%7D';

  test.each([
    TOKEN,
    '%7b%7b%7bTOKEN%7d%7d%7d',
    '%7B%7BTOKEN%7D%7D',
    '%7B%7B%20TOKEN%20%7D%7D',
    '%7B%7B%7B+TOKEN+%7D%7D%7D',
    '&#123;&#123;&#123;TOKEN&#125;&#125;&#125;',
    '&#x7B;&#x7b;TOKEN&#x7D;&#x7d;',
    '&lbrace;&lbrace;&lcub;TOKEN&rcub;&rbrace;&rbrace;',
  ])('%s gives the link its value, whatever that holds', async (written) => {
    const html = `<a href='https://example.test/r/${written}?t=${written}&amp;n=1#${written}'>`;
    const arrives = async (value: string) => {
      const url = new URL(hrefIn(await htmlOf(html, { TOKEN: value })));
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'r', value]);
      expect(Object.fromEntries(url.searchParams)).toEqual({ t: value, n: '1' });
      expect(decodeURIComponent(url.hash)).toBe(`#${value}`);
    };
    const values = fc.string().map((text) => `a/+ é&=${text}`);
    await fc.assert(fc.asyncProperty(values, arrives), { seed: 6, numRuns: 20 });
  });

  test.each([
    [TOKEN, 'https://example.test/a?b=1&c=2', 'https://example.test/a?b=1&c=2'],
    [`http://${TOKEN}`, 'https://example.test/a?b', 'https://example.test/a?b'],
    [`https://${TOKEN}/a`, 'example.test:8443', 'https://example.test:8443/a'],
    [`https://example.test${TOKEN}`, '/a/b?c', 'https://example.test/a/b?c'],
    [`mailto:${TOKEN}?subject=${TOKEN}`, 'a@b.test', 'mailto:a@b.test?subject=a%40b.test'],
    [
      `mailto:a@b.test?subject=An order ${TOKEN} is ${TOKEN}`,
      'a&b',
      'mailto:a@b.test?subject=An order a%26b is a%26b',
    ],
    [`{{{ BASE }}}/r/${TOKEN}`, 'a/b', 'https://example.test/r/a%2Fb'],
    ['https://example.test/?t={{{TOKEN}}}', 'a%2Fb', 'https://example.test/?t=a%2Fb'],
  ])('%s with %s links to %s', async (link, value, expected) => {
    const html = `<img src="https://example.test/a.png?b"><a href="${link}">`;
    const values = { TOKEN: value, BASE: 'https://example.test' };
    expect(hrefIn(await htmlOf(html, values))).toBe(expected);
  });

  test('is filled in the text part too, and needs a value', async () => {
    const content = saved('Hi', { text: `Open https://example.test/?t=${TOKEN}&n=1` });
    const { text } = await filled(content, { TOKEN: 'a&b' });
    expect(text).toBe('Open https://example.test/?t=a%26b&n=1');
    await expect(filled(content)).rejects.toThrow('variables.TOKEN needs a value');
  });

  test('is text outside a link, and stays if it may be prose and has no value', async () => {
    const entities = '<p>Order #&#123;&#123;&#123;A&#125;&#125;&#125;</p>';
    expect(await htmlOf(entities, { A: '1/2' })).toBe('<p>Order #1/2</p>');
    const prose = `${entities}<a href="http://%7B%7Bother%7D%7D">`;
    expect(await htmlOf(prose)).toBe(prose);
  });
});

describe('a value taken as HTML', () => {
  const ROWS = '<tr><td>Tea &amp; milk</td><td>2</td></tr><tr><td>{{{NAME}}}</td></tr>';
  const content = saved('<table title="{{{ROWS}}}">{{{ ROWS | html }}}</table>{{{NAME}}}', {
    subject: 'For {{{NAME}}}: {{{ROWS}}}',
    text: '{{{ROWS|html}}}',
    variables: [{ key: 'ROWS', type: 'string', fallback_value: '<tr><td>None</td></tr>' }],
  });

  test('is markup where the template says so, and its text everywhere else', async () => {
    expect(await filled(content, { ROWS, NAME: '<Ann>' })).toEqual({
      html: `<table title="Tea &amp; milk 2\n{{{NAME}}}">${ROWS}</table>&lt;Ann&gt;`,
      subject: 'For <Ann>: Tea & milk 2 {{{NAME}}}',
      text: 'Tea & milk 2\n{{{NAME}}}',
    });
    expect(await filled(content, { NAME: '' })).toMatchObject({
      html: '<table title="None"><tr><td>None</td></tr></table>',
      text: 'None',
    });
  });

  test('has a lower limit only if it must be made into text', async () => {
    const values = { ROWS: ROWS.repeat(2000), NAME: '' };
    await expect(filled(content, values)).rejects.toThrow('100,000 characters in all');
    expect(await htmlOf('{{{ROWS|html}}}', values)).toBe(values.ROWS);
  });
});

describe('limits', () => {
  test('a template may have 10,000 placeholders, and fallbacks of 100,000 characters', () => {
    const half = '{{a}}'.repeat(5000);
    expect(saved(half, { text: half }).text).toBe(half);
    expect(() => saved(half, { text: `${half}%7B%7Ba%7D%7D` })).toThrow('10,000 placeholders');
    const fallback_value = 'x'.repeat(50_001);
    const variables = ['A', 'B'].map((key) => ({ key, type: 'string', fallback_value }));
    expect(() => saved('Hi', { variables })).toThrow('100,000 characters in all');
  });

  test('a template stored before those limits can be renamed and filled', async () => {
    const stored = { ...BLANK, html: '{{a}}'.repeat(20_000) };
    expect(edited(stored, { name: 'New' })).toBe(stored);
    expect((await filled(stored, { a: 'x' })).html).toBe('x'.repeat(20_000));
  });

  test.each(['x'.repeat(100_000), '"'.repeat(100)])(
    'values cannot multiply into a huge email (%#)',
    async (A) => {
      await expect(htmlOf('{{{A}}}'.repeat(10_000), { A })).rejects.toThrow('over 5 MB');
    },
  );

  test('a refusal is short, however long the key', async () => {
    const { message } = await htmlOf(`{{{${'k'.repeat(1_000_000)}}}}`).catch((error) => error);
    expect(message).toMatch(/^template\.variables\.k{100} needs a value/);
  });

  test('the budget is told the length of the result', async () => {
    const pieces = fc.constantFrom('{{{A}}}', '{{A}}', '{{B}}', ' x', '?%7B%7BA%7D%7D', '<é>');
    const text = fc.array(pieces).map((chosen) => chosen.join(''));
    const isExact = async (html: string, text: string, A: string) => {
      let spent = 0;
      const budget = async ({ characters = 0 }, step) => ((spent += characters), step());
      const result = await filled({ ...BLANK, html, text }, { A }, budget);
      expect(spent).toBe(result.html.length + result.text.length);
    };
    await fc.assert(fc.asyncProperty(text, text, fc.string(), isExact), { seed: 7 });
  });
});
