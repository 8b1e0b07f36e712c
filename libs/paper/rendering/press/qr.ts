import { correction, generate, mode, type Bitmap2D } from 'lean-qr';
import { toPngBuffer } from 'lean-qr/extras/node_export';
import { Unprintable } from './job.js';

/** A longer link gives modules too small for a phone to read from an inch of paper. */
export const MAX_QR_URL_BYTES = 600;

/** Scoring all eight masks costs more than the rest of a letter, and any of them is valid. */
const MASK = 2;

export function qrCodeOf(url: string): Bitmap2D {
  if (Buffer.byteLength(url) > MAX_QR_URL_BYTES) {
    throw new Unprintable(`The link for the QR code is longer than ${MAX_QR_URL_BYTES} bytes`);
  }
  const data = /^[ -~]*$/.test(url) ? mode.bytes(Buffer.from(url)) : mode.utf8(url);
  return generate(data, { minCorrectionLevel: correction.M, mask: MASK });
}

/** The white modules that a scanner needs on every side. */
const QUIET_ZONE = 4;

/** One grey byte a module, with the quiet zone. Typst places such a picture far faster than it draws squares. */
export function pictureOf(code: Bitmap2D): { pixels: Buffer; side: number } {
  const { size } = code;
  const side = size + 2 * QUIET_ZONE;
  const pixels = Buffer.allocUnsafe(side * side).fill(255);
  for (let y = 0; y < size; y++) {
    const row = (y + QUIET_ZONE) * side + QUIET_ZONE;
    for (let x = 0; x < size; x++) if (code.get(x, y)) pixels[row + x] = 0;
  }
  return { pixels, side };
}

export function qrPng(url: string): Buffer {
  const code = generate(url, { minCorrectionLevel: correction.M });
  return Buffer.from(toPngBuffer(code, { scale: 16, off: [255, 255, 255] }));
}
