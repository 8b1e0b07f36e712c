const CR = 13;
const LF = 10;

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

export function lengthWithCrlf(bytes: Buffer): number {
  let length = bytes.length;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === CR && bytes[at + 1] === LF) at++;
    else if (byte === CR || byte === LF) length++;
  }
  return length;
}
