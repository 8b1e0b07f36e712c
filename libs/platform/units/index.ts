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

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
