const SLICE = 65_536;

export const withCrlf = (text: string) => text.replace(/\r\n?|\n/g, '\r\n');

/** `withCrlf` for bytes of any size. One replace over millions of lines takes gigabytes. */
export function bytesWithCrlf(bytes: Buffer): Buffer {
  const slices: Buffer[] = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    // Never between a CR and its LF.
    end = start + SLICE + (bytes[start + SLICE] === 10 ? 1 : 0);
    slices.push(Buffer.from(withCrlf(bytes.toString('latin1', start, end)), 'latin1'));
  }
  return Buffer.concat(slices);
}
