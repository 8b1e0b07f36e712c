import { findMarkupVariables, takingAsHtml } from './markup-variables.js';

const declared = (fields = {}) => [{ key: 'A', type: 'string', fallback_value: null, ...fields }];

test.each([
  ['<TABLE><tr><td>x</td></tr>\n{{{A}}}</TABLE>', {}],
  ['<ul>{{{ A }}}</ul>', {}],
  ['<ul>{{A}}</ul>', {}],
  ['<body>\n{{{A}}}\n</body>', {}],
  ['{{{A}}}', {}],
  ['<td {{{A}}}>x</td>', {}],
  ['<p>{{{A}}}</p>', { fallback_value: 'One<br>two' }],
  ['<a href="{{{A}}}">x</a>', { fallback_value: '/?a=1&amp;b=2' }],
])('%j with %j shows that A is markup', (html, fields) => {
  expect(findMarkupVariables(html, declared(fields))).toEqual({ evident: ['A'], possible: [] });
  const fixed = takingAsHtml(html, ['A']);
  expect(findMarkupVariables(fixed, declared(fields))).toEqual({ evident: [], possible: [] });
});

test('taking a variable as HTML leaves links and other variables as they are', () => {
  const rest = '<a href="http://%7B%7B%7BA%7D%7D%7D">{{ B }}</a>';
  expect(takingAsHtml(`{{ A }}${rest}`, ['A'])).toBe(`{{{A|html}}}${rest}`);
});

test('a name can show that a variable is markup, and any other text may be markup', () => {
  const html =
    '<table><tr><td><br>Hi {{{A}}}<div>{{{itemsHtml}}}<!--[if mso]>{{{B}}}<![endif]--></div></td></tr></table>';
  expect(findMarkupVariables(html, declared({ fallback_value: 'a < b & c > d' }))).toEqual({
    evident: ['itemsHtml'],
    possible: ['A', 'B'],
  });
});

test.each([
  ['<a href="{{{A}}}">x</a>', {}],
  ['<ul>{{B}}</ul>', {}],
  ['<ul>{{{A}}}</ul>', { type: 'number' }],
])('escaping makes no difference to %j with %j', (html, fields) => {
  expect(findMarkupVariables(html, declared(fields))).toEqual({ evident: [], possible: [] });
});
