import { filesShownBy } from './content-ids.js';

test.each([
  ['<img src="cid:logo">', 'logo', true],
  ["<img src='CID:logo'>", 'logo', true],
  ['<img src=cid:logo>', 'logo', true],
  ['<td style="background:url(cid:a),url(cid:logo)">', 'logo', true],
  ['<td style="background:url(&quot;cid:logo&quot;)">', 'logo', true],
  ['<img src="cid:1%40example.test">', '1@example.test', true],
  ['<img src="cid:a%40b">', 'a%40b', true],
  ['<img src="cid:logo(1)&amp;2.png">', 'logo(1)&2.png', true],
  ['<img src="cid:logo2">', 'logo', false],
  ['<img src="cid:logo">', 'logo2', false],
  ['<p>Our logo</p>', 'logo', false],
  [null, 'logo', false],
])('%s shows %s: %s', (html, contentId, isShown) => {
  const file = { contentId };
  expect(filesShownBy(html, [{ contentId: null }, file])).toEqual(isShown ? [file] : []);
});
