import { invalid } from '#platform/errors';

/** What a workbook stores behind the text of a cell. */
export type StoredValue =
  | { number: string }
  | { date: string }
  | { boolean: boolean }
  /** Why the cell holds no usable value. */
  | { unclear: string }
  /** The reference, such as F2, of a formula whose result the file does not hold. */
  | { uncalculated: string };

export interface Cell {
  text: string;
  value?: StoredValue;
  /** Its text in a form that a reader in another country cannot mistake, if there is one. */
  textFor?: (country: string) => string | undefined;
}

export interface Row {
  /** As a spreadsheet numbers it: from 1, counting titles, the header and empty rows. */
  number: number;
  /** Up to the last that is not blank. */
  cells: string[];
  /** By column, for a workbook's cells that are not text. */
  stored?: (Cell | undefined)[];
  /** In a text file, how many cells the row was written with, blank ones included. */
  width?: number;
  hidden?: boolean;
}

/** One way to see a file as rows: a sheet of a workbook, or text split at one separator. */
export interface Table {
  sheet?: string;
  separator?: string;
  encodingGuessed?: boolean;
  /** The first rows, in which to find the header. */
  head: Row[];
  /** A quick upper bound on the number of rows. */
  rowsAtMost(): Promise<number>;
  /** Every row that is not empty, in batches small enough to handle between other requests. */
  rows(): AsyncIterable<Row[]>;
}

export interface OpenFile {
  tables: Table[];
  close(): void;
}

export const HEAD_ROWS = 250;

export const isBlank = (cell: string | undefined) => !cell?.trim();

export const lengthOf = ({ cells }: Row) => cells.reduce((sum, cell) => sum + cell.length + 1, 0);

export const unreadable = (fault: string) => invalid('file', `file ${fault}`);

export function occurrences(text: string, mark: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at !== -1; at = text.indexOf(mark, at + 1)) count++;
  return count;
}
