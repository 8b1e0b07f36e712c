import type { Archive, Attributes, XmlHandlers } from './archive.js';
import { CellText, type SharedTexts } from './cell-text.js';
import { counted, MAX_COLUMNS, MAX_LINES, MAX_ROW_LENGTH, overLimit } from './limits.js';
import type { NumberStyles } from './number-styles.js';
import { isBlank, type Row } from './table.js';

export interface Workbook {
  archive: Archive;
  texts: SharedTexts;
  styles: NumberStyles;
}

export async function* readSheet(workbook: Workbook, part: string): AsyncIterable<Row[]> {
  const gatherer = new RowGatherer(workbook);
  const steps = workbook.archive.parseInSteps(part, gatherer)[Symbol.asyncIterator]();
  try {
    while (!(await steps.next()).done) {
      if (gatherer.rows.length >= 200 || gatherer.length > MAX_ROW_LENGTH) yield gatherer.take();
    }
  } finally {
    await steps.return?.();
  }
  yield gatherer.take();
}

class RowGatherer implements XmlHandlers {
  rows: Row[] = [];
  /** The number of characters in `rows`. */
  length = 0;
  private row: Row = { number: 0, cells: [] };
  private rowLength = 0;
  private column = -1;
  private cell: Attributes = {};
  private readonly cellText = new CellText();

  constructor(private readonly workbook: Workbook) {}

  take(): Row[] {
    this.length = 0;
    return this.rows.splice(0);
  }

  open(element: string, attributes: () => Attributes): void {
    this.cellText.open(element);
    if (element === 'c') {
      this.cell = attributes();
      this.column = this.cell.r ? columnOf(this.cell.r) : this.column + 1;
    } else if (element === 'row') {
      this.startRow(attributes());
    }
  }

  text(text: string): void {
    this.cellText.add(text);
  }

  close(element: string): void {
    this.cellText.close(element);
    if (element === 'c') this.addCell(this.displayedText(this.cellText.take()));
    if (element === 'row' && this.row.cells.length > 0) {
      this.rows.push(this.row);
      this.length += this.rowLength;
    }
  }

  private startRow({ r, hidden }: Attributes): void {
    const number = Math.max(Math.trunc(Number(r)) || 0, this.row.number + 1);
    if (number > MAX_LINES) {
      throw overLimit(counted(MAX_LINES, 'lines, empty ones included'));
    }
    this.row = { number, cells: [], hidden: hidden === '1' || hidden === 'true' };
    this.rowLength = 0;
    this.column = -1;
  }

  private addCell(text: string): void {
    if (isBlank(text)) return;
    if (this.column >= MAX_COLUMNS) throw overLimit(counted(MAX_COLUMNS, 'columns'));
    if ((this.rowLength += text.length) > MAX_ROW_LENGTH) {
      throw overLimit(counted(MAX_ROW_LENGTH, 'characters in a row'));
    }
    const { cells } = this.row;
    while (cells.length < this.column) cells.push('');
    cells[this.column] = text;
  }

  private displayedText(stored: string): string {
    const { texts, styles } = this.workbook;
    const style = Number(this.cell.s ?? 0);
    if (!stored) return '';
    switch (this.cell.t ?? 'n') {
      case 's':
        return texts.at(Number(stored));
      case 'n':
        return styles.show(stored, style);
      case 'd':
        return styles.showDate(stored, style);
      case 'b':
        return stored === '1' ? 'TRUE' : 'FALSE';
      default:
        return stored;
    }
  }
}

/** `A7` is in column 0, and `AA7` in column 26. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) {
    column = column * 26 + (reference.charCodeAt(at) & 31);
  }
  return Math.max(0, column - 1);
}
