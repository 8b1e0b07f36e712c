import type { Row } from '#paper/tables';
import type { HeadedTable } from './find-header.js';
import type { Rejected } from './outcome.js';

const LINES_TRIED = 1000;

/**
 * A stray quote opens a cell that runs on until another closes it, rows later. That is valid CSV,
 * and differs from a cell of several lines only in that the lines are rows. If they are, each is
 * rejected.
 */
export function swallowedLines(
  { number, cells, width = cells.length }: Row,
  { table: { separator }, headers }: HeadedTable,
  isRecipient: (row: Row) => boolean,
): Rejected[] | undefined {
  if (!separator || !cells.some((cell) => cell.includes('\n') && cell.includes(separator))) return;
  const text = cells.join(separator) + separator.repeat(width - cells.length);
  const lines = text
    .split('\n')
    .map((line, index) => ({ number: number + index, cells: line.split(separator) }));
  const isRow = (line: Row) =>
    (line.cells.length === headers.length && !isProse(line.cells)) ||
    isRecipient({ ...line, cells: line.cells.slice(0, headers.length) });
  if (lines.slice(0, LINES_TRIED).filter(isRow).length < 2) return undefined;

  const fix = 'remove the quote, or close it at the end of its cell';
  const last = number + lines.length - 1;
  return lines.map((line) => {
    const message =
      line.number === number
        ? `row has a quote (") that is not closed until row ${last}: ${fix}`
        : `row is inside a quote (") that opens in row ${number}: ${fix}`;
    return { row: line.number, fault: { field: 'row', message }, cells: line.cells };
  });
}

/** Prose may have as many commas as a row, but has a space after them, and seldom a house number. */
const isProse = (cells: string[]) =>
  cells.some((cell) => cell.startsWith(' ')) || !cells.some((cell) => /\d/.test(cell));
