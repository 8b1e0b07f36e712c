import { execFileSync } from 'node:child_process';
import jsQR from 'jsqr';

// What is on a page, as poppler reads it. An area is [x, y, width, height] in points, from the top left.
export const [INCH, MM] = [72, 72 / 25.4];
export const area = (unit, ...sides) => sides.map((side) => side * unit);

export const poppler = (tool, input, ...args) =>
  execFileSync(tool, args.map(String), { input, maxBuffer: 1e8 });
export const pagesOf = (pdf) =>
  poppler('pdftotext', pdf, '-', '-')
    .toString()
    .replace(/[\u202A-\u202E]/g, '')
    .split('\f')
    .slice(0, -1);

export const wordsOf = (pdf, page = 1) =>
  Array.from(
    poppler('pdftotext', pdf, '-bbox', '-f', page, '-l', page, '-', '-')
      .toString()
      .matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g),
    ([, left, top, right, bottom, text]) => ({
      text,
      left: +left,
      right: +right,
      y: (+top + +bottom) / 2,
    }),
  );
export const textIn = (pdf, [x, y, width, height], page = 1) =>
  wordsOf(pdf, page)
    .filter(
      (word) => word.left >= x && word.right <= x + width && word.y > y && word.y < y + height,
    )
    .map(({ text }) => text)
    .join(' ');

export function pictureOf(pdf, page, dpi) {
  const file = poppler('pdftoppm', pdf, '-gray', '-r', dpi, '-f', page, '-l', page, '-');
  const [width, height] = file.toString('latin1', 0, 20).split(/\s/).slice(1, 3).map(Number);
  return { width, height, grey: file.subarray(-width * height) };
}

/** Dark pixels in an area, at two to the point. */
export function inkIn({ width: stride, grey }, place) {
  const [x, y, width, height] = place.map((side) => Math.round(side * 2));
  let ink = 0;
  for (let row = y; row < y + height; row++) {
    ink += grey
      .subarray(row * stride + x, row * stride + x + width)
      .filter((shade) => shade < 200).length;
  }
  return ink;
}

/** The link in a QR code within the top 6 in of a page. */
export function qrCodeOn(pdf, page, dpi = 200) {
  const picture = pictureOf(pdf, page, dpi);
  const [width, height] = [picture.width, Math.min(picture.height, 6 * dpi)];
  const colours = new Uint8ClampedArray(width * height * 4).map((_, at) => picture.grey[at >> 2]);
  return jsQR(colours, width, height)?.data;
}
