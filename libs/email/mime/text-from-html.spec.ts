import { textFromHtml } from './text-from-html.js';

test.each([
  ['<h1>Hi</h1><p>One\n  <b>t</b>wo</p><p>Three<br>four</p>', 'Hi\n\nOne two\n\nThree\nfour'],
  ['a &amp; b&nbsp;&lt;c&gt; &#x1F600;', 'a & b <c> 😀'],
  ['<a href="https://e.test/?a=1&amp;b=2">Sign in</a>.', 'Sign in (https://e.test/?a=1&b=2).'],
  ['<a href="https://e.test">https://e.test</a> <a href="#top">up</a>', 'https://e.test up'],
  ['<a href="mailto:a@e.test">a@e.test</a>', 'a@e.test'],
  ['<a href="https://e.test"><img alt="Logo" src="x"></a>', 'Logo (https://e.test)'],
  ['<ol><li>a<ul><li>b</ul><li>c</ol>', '1. a\n  - b\n2. c'],
  ['<table><tr><td>Tea<td>$2<tr><td>Pie<td>$3</table>', 'Tea $2\nPie $3'],
  ['<title>T</title><style>p{}</style><script>"<p>"</script><!-- c -->Seen', 'Seen'],
  ['<div style="display: none"><div>Pre</div>view</div>Seen', 'Seen'],
  ['<p hidden>Preview<p>Seen</p>', 'Seen'],
  ['<div><span hidden>Preview</div><div>Seen</div>', 'Seen'],
  ['<p style="color:red;DISPLAY :\n none">Preview</p><p style="border:none">a</p>b', 'a\n\nb'],
  ['<div data-skip-in-text="true">Preview</div><body>Seen</body> too', 'Seen too'],
  ['<a href="tel:123"><b>123</b></a>', '123'],
  ['<ol type="i" start="10000"><li><p>a</p></ol>', '1. a'],
  ['<p>a</p><table><tr><td>&nbsp;<tr><td><div></div></table><p>b</p>', 'a\n\nb'],
  ['<pre>a\n  b</pre>', 'a\n  b'],
  ['1 < 2', '1 < 2'],
  ['at new <constructor> (app.js)', 'at new (app.js)'],
  ['&amp;lt; &lt;p&gt; <<b>p</b>>', '&lt; <p> <p>'],
  ['<p style="display&#x3A;&#x20;none">Preview</p>Seen', 'Seen'],
  [`<img alt='"5" &amp;lt; <6>'>`, '"5" &lt; <6>'],
  ['<a href="https://e.test"><span hidden>x</span>https://e.test</a>', 'https://e.test'],
])('%s', (html, text) => {
  expect(textFromHtml(html)).toBe(text);
});

test.each(['<div>', '<ul><li>', '<a href="#">', '</b>', ' '])(
  '%j may repeat without end',
  (tag) => {
    expect(textFromHtml(`${tag.repeat(100_000)}deep`)).toMatch(/^[ -]*deep$/);
  },
);

test.each(['<font>#  ', '<p>#</p >', '#</p>'])(
  'no word is lost from a long run of %j',
  (markup) => {
    const words = Array.from({ length: 12_000 }, (_, index) => `w${index}`);
    const html = words.map((word) => markup.replace('#', word)).join('');
    expect(textFromHtml(html).split(/\s+/)).toEqual(words);
  },
);

test('a long hidden element stays hidden to its end', () => {
  expect(textFromHtml(`<div hidden>${'<p>Preview</p>'.repeat(12_000)}</div>Seen`)).toBe('Seen');
});

test('HTML of more than 200,000 tags gives no text', () => {
  const html = `Seen${'<b></b>'.repeat(100_000)}`;
  expect([textFromHtml(html), textFromHtml(`${html}<b>`)]).toEqual(['Seen', '']);
});

test('links that are never closed each keep their address', () => {
  const text = textFromHtml(
    '<div><a href="https://a.test">One<div><a href="https://b.test">https://b.test',
  );
  expect(text).toBe('One\nhttps://b.test\n(https://a.test)');
});
