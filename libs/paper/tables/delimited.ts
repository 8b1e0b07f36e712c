import type { FileHandle } from 'node:fs/promises';
import Papa from 'papaparse';
import { counted } from '#platform/text';
import { chunksOf } from './chunks.js';
import { MAX_COLUMNS, MAX_LINES, MAX_ROW_LENGTH, overLimit } from './limits.js';
import { HEAD_ROWS, isBlank, occurrences, unreadable, type Row, type Table } from './table.js';
import { openText, type TextFile } from './text-file.js';

const SEPARATORS = [',', ';', '\t', '|'];
const HEAD_LENGTH = 64 * 1024;
/** Excel's way to name the separator. It does not show the line, so the line has no number. */
const SEPARATOR_LINE = /^"?sep=([^\w\r\n"])"?[^\w\r\n]*(?:\r\n?|\n)/i;

/** Offers the text split at each likely separator: the right one is the one that yields a header. */
export async function openDelimited(handle: FileHandle, encoding?: string): Promise<Table[]> {
  const file = await openText(handle, encoding);
  let start = '';
  for await (const chunk of file.chunks()) if ((start += chunk).length >= HEAD_LENGTH) break;
  refuseOtherKinds(start);

  const declared = SEPARATOR_LINE.exec(start)?.[1];
  return (declared ? [declared] : SEPARATORS).map((separator) => ({
    head: new RowSplitter(separator)
      .split(start, start.length < HEAD_LENGTH)
      .rows.slice(0, HEAD_ROWS),
    separator,
    encodingGuessed: file.encodingGuessed,
    rowsAtMost: () => linesAtMost(handle),
    rows: () => readRows(file, separator),
  }));
}

async function linesAtMost(handle: FileHandle): Promise<number> {
  let [returns, feeds] = [0, 0];
  for await (const bytes of chunksOf(handle)) {
    const chunk = bytes.toString('latin1');
    returns += occurrences(chunk, '\r');
    feeds += occurrences(chunk, '\n');
  }
  return Math.max(returns, feeds) + 1;
}

function refuseOtherKinds(start: string): void {
  const advice = 'save the list as CSV or XLSX';
  if (/^\s*<[?!a-z]/i.test(start)) throw unreadable(`is HTML or XML: ${advice}`);
  if (/^\s*(\[\s*)?\{\s*"/.test(start)) throw unreadable(`is JSON: ${advice}`);
  const controls = start.match(/[^\P{Cc}\t\r\n]/gu)?.length ?? 0;
  if (controls > 4 + start.length / 20) throw unreadable(`is not text: ${advice}`);
}

async function* readRows(file: TextFile, separator: string): AsyncIterable<Row[]> {
  const splitter = new RowSplitter(separator);
  const splitOrThrow = (text: string, isLast: boolean) => {
    const { rows, fault } = splitter.split(text, isLast);
    if (fault) throw fault;
    return rows;
  };
  for await (const chunk of file.chunks()) yield splitOrThrow(chunk, false);
  yield splitOrThrow('', true);
}

/** Turns chunks of text into rows, keeping back the row that a chunk ends in. */
class RowSplitter {
  private rest = '';
  private lastNumber = 0;
  private readonly spaceBeforeQuote: RegExp;

  constructor(private readonly separator: string) {
    const escaped = `\\u{${separator.charCodeAt(0).toString(16)}}`;
    this.spaceBeforeQuote = new RegExp(`(${escaped}) +(?="[^"])`, 'gu');
  }

  split(chunk: string, isLast: boolean): { rows: Row[]; fault?: Error } {
    const text = this.prepare(this.rest + chunk, isLast);
    const parser = new Papa.Parser({ delimiter: this.separator, newline: '\n' });
    const { data, errors, meta } = parser.parse(text, 0, !isLast) as Papa.ParseResult<string[]>;
    this.rest = text.slice(meta.cursor);

    const first = this.lastNumber + 1;
    this.lastNumber += data.length;
    const rows: Row[] = [];
    data.forEach((cells, index) => {
      const length = cells.findLastIndex((cell) => !isBlank(cell)) + 1;
      if (length > 0)
        rows.push({ number: first + index, cells: cells.slice(0, length), width: cells.length });
    });
    // A quote that does not close takes the next rows into its cell, so no later row can be trusted.
    const broken = errors.find(({ row = 0 }) => row < data.length);
    const fault = broken ? brokenQuote(first + (broken.row ?? 0)) : this.overLimit(rows);
    return { rows, fault };
  }

  private prepare(text: string, isLast: boolean): string {
    return (
      (this.lastNumber === 0 ? text.replace(SEPARATOR_LINE, '') : text)
        // A return at the very end may be half of a line break.
        .replace(isLast ? /\r\n?/g : /\r\n|\r(?!$)/g, '\n')
        .replace(this.spaceBeforeQuote, '$1')
    );
  }

  private overLimit(rows: Row[]): Error | undefined {
    if (this.rest.length > MAX_ROW_LENGTH) {
      const where = `row ${this.lastNumber + 1}, which may have a quote (") that is never closed`;
      return overLimit(`${counted(MAX_ROW_LENGTH, 'characters')} in ${where}`);
    }
    if (this.lastNumber > MAX_LINES)
      return overLimit(counted(MAX_LINES, 'lines, empty ones included'));
    const tooWide = rows.some(({ cells }) => cells.length > MAX_COLUMNS);
    return tooWide ? overLimit(counted(MAX_COLUMNS, 'columns')) : undefined;
  }
}

const brokenQuote = (row: number) =>
  unreadable(
    `has a quote (") in row ${row} that is not closed at the end of its cell. Put the whole cell in quotes and double those inside it`,
  );
