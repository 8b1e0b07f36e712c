import fc from 'fast-check';
import jsQR from 'jsqr';
import { blackPng, letterheadPdf } from '../../../../test/support/sample-files.js';
import { DEFAULT_CONVENTIONS } from './job.js';
import { Press } from './press.js';
import { pictureOf, qrCodeOf } from './qr.js';

const press = new Press();
const ADDRESS = ['Ann Lee', '1 Main St', 'Norwich, VT 05055'];

const jobOf = (body, letters, extra = {}) => ({
  body,
  wording: { conventions: DEFAULT_CONVENTIONS, now: 0 },
  paper: 'us-letter' as const,
  duplex: false,
  sender: null,
  printAddresses: true,
  letterhead: null,
  images: [],
  letters: letters.map((letter, at) => ({
    id: `L${at}`,
    address: ADDRESS,
    abroad: false,
    fields: {},
    ...letter,
  })),
  ...extra,
});
const ofPages = (counts, extra = {}) =>
  jobOf(
    '{% for page in (1..pages) %}Text{% pagebreak %}{% endfor %}',
    counts.map((pages) => ({ fields: { pages } })),
    extra,
  );
const pagesIn = (pdf) => Number(/\/Count (\d+)/.exec(pdf.toString('latin1'))[1]);

test('duplex letters of 1, 3 and 2 pages start on pages 1, 3 and 7', () => {
  const { letters, pdf } = press.render(ofPages([1, 3, 2], { duplex: true }));
  expect(letters).toEqual([
    { id: 'L0', firstPage: 1, pageCount: 1 },
    { id: 'L1', firstPage: 3, pageCount: 3 },
    { id: 'L2', firstPage: 7, pageCount: 2 },
  ]);
  expect(pagesIn(pdf)).toBe(8);
});

test('any run of letters is counted right, by render and by measure', () => {
  const runs = fc.array(fc.constantFrom(1, 1, 2, 3), { minLength: 1, maxLength: 4 });
  const property = fc.property(runs, fc.boolean(), (counts, duplex) => {
    const { pdf, ...layout } = press.render(ofPages(counts, { duplex }));
    expect(layout.letters.map(({ pageCount }) => pageCount)).toEqual(counts);
    expect(pagesIn(pdf)).toBe(
      counts.reduce((sum, pages) => sum + pages + (duplex ? pages % 2 : 0), 0),
    );
    expect(press.measure(ofPages(counts, { duplex }))).toEqual(layout);
  });
  fc.assert(property, { seed: 7, numRuns: 25 });
});

test('measure and render agree where the text just fills a page', () => {
  const letters = Array.from({ length: 12 }, (_, at) => ({
    fields: { lines: 28 + at },
    qrUrl: 'https://a.test',
  }));
  const job = jobOf('{% for line in (1..lines) %}Text\n{% endfor %}', letters);
  const { letters: placed } = press.render(job);
  expect(new Set(placed.map(({ pageCount }) => pageCount))).toEqual(new Set([1, 2]));
  expect(press.measure(job).letters).toEqual(placed);
});

test('a letter that cannot print fails alone, with the reason', () => {
  const good = { fields: { code: 'A', pages: 1 } };
  const job = jobOf('{% for page in (1..pages) %}{{ code }}{% pagebreak %}{% endfor %}', [
    { fields: { code: 'A\n'.repeat(100), pages: 25 } },
    good,
    { fields: { pages: 1 } },
    { ...good, address: ['李', ...ADDRESS] },
    { ...good, address: ['W'.repeat(70), ...ADDRESS] },
    { ...good, address: Array(8).fill('Line') },
    { ...good, qrUrl: `https://a.test/${'x'.repeat(600)}` },
    good,
  ]);
  const { letters, faults, pdf } = press.render(job);
  expect(letters.map(({ id, firstPage }) => [id, firstPage])).toEqual([
    ['L1', 1],
    ['L7', 2],
  ]);
  expect(faults.map(({ id, reason }) => `${id}: ${reason}`)).toEqual([
    'L0: The letter is longer than 60 pages',
    'L2: {{ code }} is empty and has no default (line 1)',
    'L3: No font can print "李" (U+674E) in the address',
    'L4: There is no room for the address in the envelope window, even at 8 pt',
    'L5: There is no room for the address in the envelope window, even at 8 pt',
    'L6: The link for the QR code is longer than 600 bytes',
  ]);
  expect(pagesIn(pdf)).toBe(2);
  expect(press.measure(job).faults).toEqual(faults);
});

test('any Markdown prints or is refused, and never breaks the press', () => {
  const pieces = [
    '- ',
    '1. ',
    '> ',
    '# ',
    '\n',
    '\n\n',
    '  ',
    '|',
    '|-|-|\n',
    '**',
    '~~',
    '```',
    '---',
    '[',
    '](',
    ')',
    '\\',
    'word',
    'שלום',
    '{{ v }}',
    '{% pagebreak %}',
  ];
  const bodies = fc
    .array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' })
    .map((parts) => parts.join(''));
  const property = fc.property(bodies, (body) => {
    const { letters, faults } = press.render(jobOf(body, [{ fields: { v: 'x' } }]));
    expect(letters.length + faults.length).toBe(1);
  });
  const nested = [8, 9, 40, 200].flatMap((depth) =>
    ['- ', '> '].map((mark): [string] => [`${mark.repeat(depth)}x`]),
  );
  fc.assert(property, { seed: 3, numRuns: 60, examples: nested });
});

test('there is no file when nothing can print', () => {
  expect(press.render(jobOf('{{ a }}', [{}]))).toMatchObject({
    pdf: null,
    pageCount: 0,
    letters: [],
  });
});

test('a letterhead is measured, or refused', () => {
  const pdf = letterheadPdf('us-letter', 'First', 'Next');
  expect(press.inspectLetterhead(pdf)).toEqual({ width: 612, height: 792, pageCount: 2 });
  expect(() => press.inspectLetterhead(letterheadPdf('a4', 'a', 'b', 'c'))).toThrow('two pages');
  for (const bytes of [Buffer.alloc(0), pdf.subarray(0, 200), blackPng(8)]) {
    expect(() => press.inspectLetterhead(bytes)).toThrow('not a PDF');
  }
});

test('an image is measured, or refused', () => {
  const png = blackPng(64);
  expect(press.inspectImage(png)).toMatchObject({ width: 64, height: 64 });
  expect(() => press.inspectImage(png.subarray(0, 50))).toThrow('damaged');
  expect(() => press.inspectImage(Buffer.from('<svg width="9" height="9"/>'))).toThrow('not a PNG');
  png.writeUInt32BE(1_000_000, 16);
  expect(() => press.inspectImage(png)).toThrow('megapixels');
});

test('a QR code decodes to its link, although its mask is fixed', () => {
  const links = fc.oneof(
    fc.webUrl({ withQueryParameters: true }),
    fc.constant('https://bücher.test/ü'),
  );
  const property = fc.property(links, (url) => {
    const { pixels, side } = pictureOf(qrCodeOf(url));
    const width = side * 3;
    const picture = new Uint8ClampedArray(width * width * 4).fill(255);
    for (let at = 0; at < width * width; at++) {
      const [x, y] = [at % width, at / width].map((place) => Math.floor(place / 3));
      picture.fill(pixels[y * side + x], at * 4, at * 4 + 3);
    }
    expect(jsQR(picture, width, width)?.data).toBe(url);
    const isInQuietZone = (at) =>
      [at % side, Math.floor(at / side)].some((place) => place < 4 || place >= side - 4);
    expect(pixels.findIndex((grey, at) => grey < 255 && isInQuietZone(at))).toBe(-1);
  });
  fc.assert(property, { seed: 2, numRuns: 15 });
});

test('a reason that quotes a long part of the body keeps its two ends', () => {
  const { faults } = press.measure(jobOf(`{{ code | append: "${'a'.repeat(9000)}" }}`, [{}]));
  expect(faults[0].reason).toMatch(/^{{ code .{200,240}….{150,240} has no default \(line 1\)$/);
});

test('a job of heavy letters ends early, and a job of 500 full pages does not', () => {
  const reached = (body) => {
    // With no font for its last value, each letter is weighed but never laid out.
    const letters = Array.from({ length: 500 }, (_, n) => ({ fields: { n, last: '李' } }));
    return press.measure(jobOf(`${body}\n\n{{ last }}`, letters)).faults.length;
  };
  expect(reached(`{{ n }} ${'word '.repeat(90)}\n\n`.repeat(5))).toBe(500);
  expect(reached('{% for i in (1..100000) %}{% endfor %}')).toBeLessThan(20);
});
