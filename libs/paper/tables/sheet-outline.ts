import { counted } from '#platform/text';
import type { Archive } from './archive.js';
import { MAX_COLUMNS, overLimit } from './limits.js';
import { occurrences } from './table.js';

const MAX_MERGES = 1_000_000;
const MAX_TAG_LENGTH = 200;
const MERGE = /<(?:\w+:)?mergeCell\s+ref\s*=\s*["']([A-Z]+\d+:[A-Z]+\d+)["']/g;

/** Rows count from 1 and columns from 0. Both ends are included. */
export interface CellRange {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

/**
 * What must be known of a sheet before its rows are read. Merged cells are listed after the last
 * row, and searching the text for them takes a tenth of the time of parsing it.
 */
export async function readOutline(archive: Archive, part: string, mergesInOtherSheets: number) {
  const merges: CellRange[] = [];
  let [rowsAtMost, tail] = [0, ''];
  for await (const chunk of archive.text(part)) {
    rowsAtMost += occurrences(tail.slice(-3) + chunk, 'row>');
    const text = tail + chunk;
    for (const match of text.includes('mergeCell') ? text.matchAll(MERGE) : []) {
      const isNew = match.index + match[0].length > tail.length;
      if (isNew && merges.push(rangeOf(match[1] ?? '')) > MAX_MERGES - mergesInOtherSheets) {
        throw overLimit(counted(MAX_MERGES, 'merged cells'));
      }
    }
    tail = text.slice(-MAX_TAG_LENGTH);
  }
  return { rowsAtMost, merges: merges.sort((a, b) => a.top - b.top) };
}

/** From `A7:C9`, or `A7`. Columns past the limit are left out. */
export function rangeOf(reference: string): CellRange {
  const [from = '', to = from] = reference.split(':');
  const rowOf = (cell: string) => Number(cell.replace(/^\D+/, ''));
  const right = Math.min(columnOf(to), MAX_COLUMNS - 1);
  return { top: rowOf(from), bottom: rowOf(to), left: columnOf(from), right };
}

/** `A7` is in column 0, and `AA7` in column 26. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) {
    column = column * 26 + (reference.charCodeAt(at) & 31);
  }
  return Math.max(0, column - 1);
}

export const columnName = (column: number): string =>
  (column >= 26 ? columnName(Math.floor(column / 26) - 1) : '') +
  String.fromCharCode(65 + (column % 26));
