import { runInTurn } from '#platform/concurrency';
import { KB } from '#platform/units';

const CR = 13;
const LF = 10;
const BYTES_PER_STEP = 256 * KB;

export const withCrlf = (text: string) => text.replace(/\r\n?|\n/g, '\r\n');

/** `withCrlf` for bytes of any size. Bytes that need no change are not copied. */
export function bytesWithCrlf(bytes: Buffer): Buffer {
  const length = lengthWithCrlf(bytes);
  if (length === bytes.length) return bytes;
  const converted = Buffer.allocUnsafe(length);
  for (let from = 0, to = 0; from < bytes.length; from++) {
    const byte = bytes[from] ?? 0;
    if (byte === CR || byte === LF) {
      if (byte === CR && bytes[from + 1] === LF) from++;
      converted[to++] = CR;
      converted[to++] = LF;
    } else converted[to++] = byte;
  }
  return converted;
}

/** `bytesWithCrlf`, a piece in each of the account's turns. Undefined if the result would pass `maxBytes`. */
export async function bytesWithCrlfFor(accountId: string, bytes: Buffer, maxBytes: number) {
  let length = 0;
  for (const piece of piecesKeepingCrlf(bytes)) {
    length += await runInTurn(accountId, () => lengthWithCrlf(piece));
    if (length > maxBytes) return undefined;
  }
  if (length === bytes.length) return bytes;
  const converted = Buffer.allocUnsafe(length);
  let to = 0;
  for (const piece of piecesKeepingCrlf(bytes))
    to += await runInTurn(accountId, () => bytesWithCrlf(piece).copy(converted, to));
  return converted;
}

function* piecesKeepingCrlf(bytes: Buffer) {
  for (let start = 0, end; start < bytes.length; start = end) {
    end = start + BYTES_PER_STEP;
    if (bytes[end - 1] === CR && bytes[end] === LF) end++;
    yield bytes.subarray(start, end);
  }
}

function lengthWithCrlf(bytes: Buffer): number {
  let length = bytes.length;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === CR && bytes[at + 1] === LF) at++;
    else if (byte === CR || byte === LF) length++;
  }
  return length;
}
