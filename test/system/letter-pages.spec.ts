import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jobLettersOf, senderOf } from '../../libs/paper/rendering/job-of.js';
import { LetterRenderer } from '../../libs/paper/rendering/letter-renderer.js';
import { DEFAULT_CONVENTIONS } from '../../libs/paper/rendering/press/job.js';
import { Press } from '../../libs/paper/rendering/press/press.js';
import {
  area,
  INCH,
  inkIn,
  MM,
  pagesOf,
  pictureOf,
  poppler,
  qrCodeOn,
  textIn,
  wordsOf,
} from '../support/pdf-pages.js';
import { blackPng, letterheadPdf } from '../support/sample-files.js';

// The windows come from the envelopes, not from the code.
const WINDOWS = {
  'us-letter': {
    sender: area(INCH, 0.625, 0.5, 3.25, 0.875),
    recipient: area(INCH, 0.625, 1.7, 4, 1),
  },
  a4: { sender: area(MM, 20, 45, 85, 17.7), recipient: area(MM, 20, 62.7, 85, 27.3) },
};
const LEFT_FOR_LOB = area(INCH, 0.6, 0.84, 3.15, 2);

const press = new Press();
const ANN = {
  name: 'Ann Lee',
  company: null,
  addressLine1: '1 Main St',
  addressLine2: null,
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
  country: 'US',
};
const returnAddress = { ...ANN, name: 'Acme', addressLine1: '9 Mill Road' };

function render(body, recipients, { using = press, ...extra }: any = {}) {
  const design = { body, paper: extra.paper ?? 'us-letter', returnAddress };
  const letters = Array.from(
    jobLettersOf(
      design,
      recipients.map(({ qrUrl, ...recipient }, at) => ({
        id: `${at}`,
        recipient: { ...ANN, ...recipient },
        qrUrl,
      })),
    ),
  );
  const { pdf, faults } = using.render({
    wording: { conventions: DEFAULT_CONVENTIONS, now: 0 },
    body,
    paper: design.paper,
    duplex: false,
    sender: senderOf(design),
    printAddresses: true,
    letterhead: null,
    images: [],
    letters,
    ...extra,
  });
  expect(faults).toEqual([]);
  return pdf;
}

describe.each(['us-letter', 'a4'])('%s', (paper) => {
  const { sender, recipient } = WINDOWS[paper];

  test('the windows show the two addresses and nothing else', () => {
    const pdf = render('Private', [{ qrUrl: 'https://a.test' }], { paper });
    expect(textIn(pdf, recipient)).toBe('Ann Lee 1 Main St Norwich, VT 05055');
    expect(textIn(pdf, sender).replaceAll('· ', '')).toBe('Acme 9 Mill Road Norwich, VT 05055');
  });

  test('a 70-character company in a 7-line address is whole and inside the window', () => {
    const company = 'The International Society of Heating and Ventilating Engineers Limited';
    const british = {
      name: 'Ånn Lee',
      company,
      addressLine2: 'Flat 2',
      city: 'London',
      state: null,
      postalCode: 'SW1A 2AA',
      country: 'GB',
    };
    const pdf = render('Private', [british], { paper });
    expect(company).toHaveLength(70);
    expect(textIn(pdf, recipient)).toBe(
      `Ånn Lee ${company} 1 Main St Flat 2 London SW1A 2AA UNITED KINGDOM`,
    );
    expect(textIn(pdf, sender)).toContain('UNITED STATES');

    const picture = pictureOf(pdf, 1, 144);
    const [x, y, width, height] = recipient;
    expect(inkIn(picture, recipient)).toBeGreaterThan(1000);
    expect(inkIn(picture, [x - 10, y - 2, width + 100, height + 14])).toBe(
      inkIn(picture, recipient),
    );
  });

  test("each letter's QR code decodes from its page", () => {
    const links = ['https://mail.test/q/0Ab', `https://mail.test/offer?c=${'long-'.repeat(40)}`];
    const pdf = render(
      'Hello',
      links.map((qrUrl) => ({ qrUrl })),
      { paper },
    );
    // As a printer would. At 200 dpi a long link's modules are 3 pixels wide, and rounding decides.
    const decoded = links.map((_, at) => qrCodeOn(pdf, at + 1, 300));
    expect(decoded).toEqual(links);
  });
});

test('the area where Lob prints is left blank', () => {
  const ink = (printAddresses) =>
    inkIn(
      pictureOf(render('# Hello', [{ qrUrl: 'https://a.test' }], { printAddresses }), 1, 144),
      LEFT_FOR_LOB,
    );
  expect(ink(true)).toBeGreaterThan(0);
  expect(ink(false)).toBe(0);
});

test('names in every built-in script print whole, from embedded fonts', () => {
  // The Arabic font draws dots as glyphs of their own, which poppler reads as second letters.
  const names = [
    'Łąchowski',
    'Đường Nguyễn',
    'Đường Nguyễn'.normalize('NFD'),
    'Γιώργος Παππάς',
    'Дмитрий Ёлкин',
    'محمد سالم',
    'דוד כהן',
  ];
  const pdf = render(
    '{{ name }}',
    names.map((name) => ({ name })),
  );
  const counts = pagesOf(pdf).map(
    (page, at) => page.normalize('NFKC').split(names[at].normalize()).length - 1,
  );
  expect(counts).toEqual(names.map(() => 2));
  const fonts = poppler('pdffonts', pdf, '-').toString().trim().split('\n').slice(2);
  expect(fonts).toEqual(Array(3).fill(expect.stringMatching(/NotoSans.* yes +yes +yes/)));
});

test('right-to-left names run right to left, and leave the text around them in place', () => {
  const pdf = render('Dear {{ first }} {{ last }} 20 off', [
    { fields: { first: 'דוד', last: 'ממממ' } },
  ]);
  const line = wordsOf(pdf)
    .filter(({ y }) => y > 3 * INCH)
    .sort((a, b) => a.left - b.left);
  expect(line.flatMap(({ text }) => text.match(/[\p{L}\d]+/gu))).toEqual([
    'Dear',
    'ממממ',
    'דוד',
    '20',
    'off',
  ]);
});

test('Typst, Liquid and Markdown in a value or a template print as text', () => {
  const value = '#read("x") {{ x }} *a* $b$ @c // d';
  expect(pagesOf(render('#panic() {{ v }}', [{ fields: { v: value } }]))[0]).toContain(
    `#panic() ${value}`,
  );
});

test('a word longer than the line stays inside the margins', () => {
  const words = wordsOf(render('{{ v }}', [{ fields: { v: 'W'.repeat(200) } }]));
  expect(
    words
      .map(({ text }) => text)
      .join('')
      .match(/W/g),
  ).toHaveLength(200);
  expect(Math.max(...words.map(({ right }) => right))).toBeLessThan(7.7 * INCH);
});

test('letterhead, page numbers and blank backs fall on the right pages', () => {
  const bytes = letterheadPdf('us-letter', 'FRONT', 'LATER');
  const letterhead = { id: 'head', bytes, ...press.inspectLetterhead(bytes) };
  const body = '{% for page in (1..pages) %}Text{% pagebreak %}{% endfor %}';
  const marksOf = (counts) =>
    pagesOf(
      render(
        body,
        counts.map((pages) => ({ fields: { pages } })),
        { letterhead, duplex: true },
      ),
    ).map((page) =>
      (page.match(/FRONT|LATER|Ann|\d ?\/ ?\d/g) ?? [])
        .map((mark) => mark.replaceAll(' ', ''))
        .sort()
        .join(' '),
    );
  expect(marksOf([1, 3, 2])).toEqual([
    'Ann FRONT',
    '',
    '1/3 Ann FRONT',
    '2/3 LATER',
    '3/3 LATER',
    '',
    '1/2 Ann FRONT',
    '2/2 LATER',
  ]);
  expect(marksOf([1, 1])).toEqual(['Ann FRONT', '', 'Ann FRONT', '']);
});

test('an image prints at the width asked for', () => {
  const id = '01900000-0000-7000-8000-000000000001';
  const images = [{ id, bytes: blackPng(8), width: 8, height: 8, pageCount: 1 }];
  const picture = pictureOf(render(`![](image:${id} "1in")`, [{}], { images }), 1, 144);
  expect(inkIn(picture, area(INCH, 0, 3, 8, 3)) / 144 ** 2).toBeCloseTo(1, 1);
});

test('a font in FONT_DIR prints what the built-in ones cannot', () => {
  const folder = mkdtempSync(join(tmpdir(), 'sendonce-fonts-'));
  try {
    copyFileSync(
      require.resolve('@expo-google-fonts/noto-sans-thai/400Regular/NotoSansThai_400Regular.ttf'),
      join(folder, 'Thai.TTF'),
    );
    const name = 'สมชาย';
    expect(() => press.inspectBody({ body: name })).toThrow('U+0E2A');
    expect(
      pagesOf(render('Dear {{ name }}', [{ name }], { using: new Press(folder) }))[0],
    ).toContain(`Dear ${name}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test('more pages than a press should hold are set in parts, and bound in order', async () => {
  const tasks = [];
  const presses = { run: async (_, task, input) => tasks.push(task) && press[task](input) };
  const renderer = new LetterRenderer(presses as any, null);
  const design: any = {
    accountId: 'a',
    body: '{{ name }} {{ text }}',
    paper: 'a4',
    duplex: true,
    returnAddress,
    imageIds: [],
  };
  const letters = Array.from({ length: 14 }, (_, at) => ({
    id: `${at}`,
    recipient: {
      ...ANN,
      name: `Person${at}x`,
      fields: { text: at === 12 ? '' : 'line\n'.repeat(1700) },
    },
  }));
  const { pdf, ...layout } = await renderer.render(design, letters);
  expect(tasks).toEqual(['render', 'render', 'bind']);
  expect(layout.faults.map(({ id }) => id)).toEqual(['12']);
  expect(await renderer.measure(design, letters)).toEqual(layout);

  const pages = pagesOf(pdf);
  expect(pages).toHaveLength(layout.pageCount);
  expect(layout.letters).toHaveLength(13);
  for (const { id, firstPage } of layout.letters)
    expect(pages[firstPage - 1]).toContain(`Person${id}x`);
});
