import { headerIdOf, linkFiles } from './content-ids.js';

test.each([
  ['<img src="cid:logo">', 'logo', true],
  ["<img src='CID:logo'>", 'logo', true],
  ['<img src=cid:logo>', 'logo', true],
  ['<td style="background:url(cid:a),url(cid:logo)">', 'logo', true],
  ['<td style="background:url(&quot;cid:logo&quot;)">', 'logo', true],
  ['<img src="cid:1%40example.test">', '1@example.test', true],
  ['<img src="cid:a%40b">', 'a%40b', true],
  ['<img src="cid:logo(1)&amp;2.png">', 'logo(1)&2.png', true],
  ['<img src="cid:l&#64;x">', 'l@x', true],
  ['<p>Folic acid:logo</p>', 'logo', false],
  ['<img src="cid:logo2">', 'logo', false],
  ['<img src="cid:logo">', 'logo2', false],
  ['<p>Our logo</p>', 'logo', false],
  [null, 'logo', false],
])('%s shows %s: %s', (html, contentId, isShown) => {
  const file = { contentId };
  expect(linkFiles(html, [{ contentId: null }, file])).toEqual({
    html: html ?? '',
    shown: isShown ? [file] : [],
  });
});

test.each([
  ['Logo', 'logo'],
  ['<logo>', 'logo'],
  ['&lt;logo&gt;', 'logo'],
  ['%3Clogo%3E', 'logo'],
  ['my logo.png', 'my logo.png'],
  ['my%20logo.png', 'my logo.png'],
  ['Übersicht.png', 'Übersicht.png'],
  ['%C3%9Cbersicht.png', 'Übersicht.png'],
  ['&Uuml;bersicht.png', 'Übersicht.png'],
])('cid:%s is rewritten to match the header of %s', (written, contentId) => {
  const htmlWith = (id: string) =>
    `<img src="cid:${id}" alt="a b"><img src='cid:${id}' alt='a'><p style="background:url(cid:${id}) red">`;
  const files = [{ contentId: 'my' }, { contentId }];
  expect(headerIdOf(contentId)).toMatch(/^\w+$/);
  expect(linkFiles(htmlWith(written), files)).toEqual({
    html: htmlWith(headerIdOf(contentId)),
    shown: [files[1]],
  });
});

test('ids that differ only in case or accents name different files', () => {
  const files = ['a', 'A', 'é', 'è'].map((contentId) => ({ contentId }));
  for (const file of files)
    expect(linkFiles(`<img src="cid:${file.contentId}">`, files).shown).toEqual([file]);
  expect(headerIdOf('é')).not.toBe(headerIdOf('è'));
});
