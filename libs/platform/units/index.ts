export { GatheredBytes } from './gathered-bytes.js';

export const KB = 1024;
export const MB = 1024 * KB;

/** One letter outside Latin-1 makes V8 keep a whole text at two bytes a letter. */
export const BYTES_PER_CHARACTER = 2;

export const sumOf = <Item>(items: readonly Item[], amount: (item: Item) => number) =>
  items.reduce((sum, item) => sum + amount(item), 0);

/** Views of the bytes, in order. None is longer than `size`. */
export function* piecesOf(bytes: Buffer, size: number) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
