import { strToU8, unzipSync, zipSync } from 'fflate';
import { readList, rowOf, workbook } from '../../../../test/support/list-files.js';

const HEADER = 'Name,Address,City,State,ZIP,Note';
const ANN = 'Ann Lee,1 Main St,Norwich,VT,05055';
const LIST = rowOf(HEADER) + rowOf(ANN);
const SHARED = '<c t="s"><v>0</v></c>';
const OUT_OF_PROPORTION = /over the limit of 1\d MB unpacked for a file of its size/;

function withParts(file: Buffer, parts: Record<string, string>) {
  const changed = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return zipSync({ ...unzipSync(file), ...Object.fromEntries(changed) }, { level: 1 });
}
const sharing = (text: string, rows: string, options = {}) =>
  withParts(workbook({ a: rows }, options), {
    'xl/texts.xml': `<sst><si><t>${text}</t></si></sst>`,
  });

test('sheets that name one part, in any case, make a damaged workbook', async () => {
  const file = workbook({ sheet: LIST, SHEET: LIST });
  await expect(readList(file)).rejects.toThrow('damaged');
});

/** Each entry of a ZIP file's directory gives the size of its part at these two places. */
function declaring(file: Buffer, part: string, sizes: { packed?: number; unpacked?: number }) {
  const entry = file.lastIndexOf(part) - 46;
  if (sizes.packed) file.writeUInt32LE(sizes.packed, entry + 20);
  if (sizes.unpacked) file.writeUInt32LE(sizes.unpacked, entry + 24);
  return file;
}

test('parts that overlap make a damaged workbook', async () => {
  const file = workbook({ a: LIST, b: '' });
  const overlapping = declaring(file, 'xl/b.xml', { packed: file.length });
  await expect(readList(overlapping, { sheet: 'a' })).rejects.toThrow('damaged');
});

test('a small workbook with a large part is refused before the part is read', async () => {
  const file = declaring(workbook({ a: LIST }), 'xl/a.xml', { unpacked: 400e6 });
  await expect(readList(file)).rejects.toThrow(OUT_OF_PROPORTION);
});

test.each([
  ['shown', 'a', rowOf(ANN, SHARED).repeat(300), {}],
  ['blank', ' ', rowOf(ANN, SHARED.repeat(300)), {}],
  [
    'hidden by a merge',
    'a',
    rowOf(ANN, SHARED.repeat(300)),
    { after: '<mergeCell ref="F2:ZZ2"/>' },
  ],
  [
    'hidden by its format',
    'a',
    rowOf(ANN, '<c t="s" s="1"><v>0</v></c>'.repeat(300)),
    { formats: [';;;'] },
  ],
])('a long shared text counts each time that it is %s', async (_, character, rows, options) => {
  const file = sharing(character.repeat(90_000), rowOf(HEADER) + rows, options);
  await expect(readList(file)).rejects.toThrow(OUT_OF_PROPORTION);
});

test('a paragraph that every row shares is in proportion', async () => {
  const file = sharing('a'.repeat(2000), rowOf(HEADER) + rowOf(ANN, SHARED).repeat(300));
  expect((await readList(file)).imported).toBe(300);
});

test('more than 1,000 number formats are refused', async () => {
  const formats = Array.from({ length: 1001 }, (_, index) => `0"${index}"`);
  const rows = formats.map((_, index) => rowOf(ANN, `<c s="${index + 1}"><v>1</v></c>`));
  const file = workbook({ a: rowOf(HEADER) + rows.join('') }, { formats });
  await expect(readList(file)).rejects.toThrow('1,000 number formats');
});

test('a letter with 30,000 accents rejects its row by name, and one with 30 does not', async () => {
  const notes = [15_000, 15].map((pairs) => `q${'\u0301\u0323'.repeat(pairs)}`);
  const address = {
    name: 'Ann',
    addressLine1: '1 Main St',
    city: 'Norwich',
    state: 'VT',
    postalCode: '05055',
  };
  for (const source of [
    [HEADER, ...notes.map((note) => `${ANN},${note}`)].join('\n'),
    notes.map((note) => ({ ...address, fields: { note } })),
  ]) {
    expect(await readList(source)).toMatchObject({
      imported: 1,
      rejected: [{ field: 'note', message: expect.stringContaining('more than 30 accents') }],
    });
  }
});
