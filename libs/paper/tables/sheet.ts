import { counted } from '#platform/text';
import { isOn, type Archive, type Attributes, type XmlHandlers } from './archive.js';
import { CellText, type SharedTexts } from './cell-text.js';
import { MAX_COLUMNS, MAX_LINES, MAX_ROW_LENGTH, overLimit, type UnpackBudget } from './limits.js';
import type { NumberStyles } from './number-styles.js';
import { columnName, columnOf, rangeOf, type CellRange } from './sheet-outline.js';
import { isBlank, type Cell, type Row } from './table.js';

/** In points. A row dragged down to a pixel or two shows nothing, though it is not marked hidden. */
const MIN_VISIBLE_HEIGHT = 2;
const EMPTY: Cell = { text: '' };

export interface Workbook {
  archive: Archive;
  texts: SharedTexts;
  styles: NumberStyles;
  /** It was written by a program that does not calculate, and asks Excel to do so on opening it. */
  awaitsCalculation: boolean;
}

/** `merges` are in the order of their first rows. */
export async function* readSheet(
  workbook: Workbook,
  part: string,
  merges: CellRange[],
  budget: UnpackBudget,
): AsyncIterable<Row[]> {
  const gatherer = new RowGatherer(workbook, merges, budget);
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
  private formula: Attributes | undefined;
  private hasValue = false;
  private showsZeros = true;
  private nextMerge = 0;
  /** By column, the last merged range that began there or to its left, with what it shows. */
  private readonly merged: ({ range: CellRange; cell: Cell } | undefined)[] = [];
  /** By column, the last row that an array formula fills. Only its first cell holds the formula. */
  private readonly filledUntil = new Float64Array(MAX_COLUMNS);
  private readonly cellText = new CellText();

  constructor(
    private readonly workbook: Workbook,
    private readonly merges: CellRange[],
    private readonly budget: UnpackBudget,
  ) {}

  take(): Row[] {
    this.length = 0;
    return this.rows.splice(0);
  }

  open(element: string, attributes: () => Attributes): void {
    this.cellText.open(element);
    if (element === 'c') {
      this.cell = attributes();
      this.column = this.cell.r ? columnOf(this.cell.r) : this.column + 1;
      this.formula = undefined;
      this.hasValue = false;
    } else if (element === 'v' || element === 'is') this.hasValue = true;
    else if (element === 'f') this.formula = attributes();
    else if (element === 'row') this.startRow(attributes());
    else if (element === 'sheetView') this.showsZeros = isOn(attributes().showZeros ?? '1');
  }

  text(text: string): void {
    this.cellText.add(text);
  }

  close(element: string): void {
    this.cellText.close(element);
    if (element === 'c') this.endCell(this.cellText.take());
    else if (element === 'row') this.endRow();
  }

  private startRow({ r, hidden, ht }: Attributes): void {
    const number = Math.max(Math.trunc(Number(r)) || 0, this.row.number + 1);
    if (number > MAX_LINES) {
      throw overLimit(counted(MAX_LINES, 'lines, empty ones included'));
    }
    this.row = { number, cells: [], hidden: isOn(hidden) || Number(ht) < MIN_VISIBLE_HEIGHT };
    this.rowLength = 0;
    this.column = -1;
    for (
      let range;
      (range = this.merges[this.nextMerge]) && range.top <= number;
      this.nextMerge++
    ) {
      this.budget.spend(Math.max(0, range.right - range.left));
      this.merged.length = Math.max(this.merged.length, range.right + 1);
      this.merged.fill({ range, cell: EMPTY }, range.left, range.right + 1);
    }
  }

  private endCell(stored: string): void {
    const { column, row } = this;
    const cell = this.isUncalculated(stored)
      ? { text: '', value: { uncalculated: `${columnName(column)}${row.number}` } }
      : this.shown(stored);
    // A few bytes can name a long shared text, which costs as much when it is blank or hidden.
    this.budget.spend(cell.text.length);
    const merge = this.merged[column];
    if (merge && merge.range.bottom >= row.number) {
      // A merged range shows its first cell. The others may keep what they held before.
      if (merge.range.top !== row.number || merge.range.left !== column) return;
      merge.cell = cell;
    }
    this.put(column, cell);
  }

  /** A cell merged downwards belongs to each row beside it that has something of its own. */
  private endRow(): void {
    const { row } = this;
    if (row.cells.length === 0) return;
    this.merged.forEach((merge, column) => {
      if (merge?.range.left !== column) return;
      if (merge.range.top < row.number && row.number <= merge.range.bottom) {
        this.budget.spend(merge.cell.text.length);
        this.put(column, merge.cell);
      }
    });
    this.budget.spend(row.cells.length);
    this.rows.push(row);
    this.length += this.rowLength;
  }

  private put(column: number, cell: Cell): void {
    const { text, value } = cell;
    if (isBlank(text) && !(value && 'uncalculated' in value)) return;
    if (column >= MAX_COLUMNS) throw overLimit(counted(MAX_COLUMNS, 'columns'));
    if ((this.rowLength += text.length) > MAX_ROW_LENGTH) {
      throw overLimit(counted(MAX_ROW_LENGTH, 'characters in a row'));
    }
    const { cells } = this.row;
    while (cells.length < column) cells.push('');
    cells[column] = text;
    if (value) (this.row.stored ??= [])[column] = cell;
  }

  /** In place of a result, programs that do not calculate write nothing, or zero. */
  private isUncalculated(stored: string): boolean {
    const { formula, filledUntil } = this;
    if (formula?.t === 'array' && formula.ref) {
      const { left, right, bottom } = rangeOf(formula.ref);
      filledUntil.fill(bottom, left, right + 1);
    }
    if (!formula && (filledUntil[this.column] ?? 0) < this.row.number) return false;
    const isEmptyText = this.hasValue && (this.cell.t === 'str' || this.cell.t === 'inlineStr');
    if (!stored && !isEmptyText) return true;
    const isPlaceholder = !stored || (stored === '0' && this.cell.t !== 'b' && this.cell.t !== 's');
    return isPlaceholder && this.workbook.awaitsCalculation;
  }

  private shownShared(text: string, style: number): Cell {
    const cell = this.workbook.styles.showText(text, style);
    // A format can hide the text, which has been read all the same.
    this.budget.spend(Math.max(0, text.length - cell.text.length));
    return cell;
  }

  private shown(stored: string): Cell {
    const { texts, styles } = this.workbook;
    const style = Number(this.cell.s ?? 0);
    if (!stored) return EMPTY;
    switch (this.cell.t ?? 'n') {
      case 's':
        return this.shownShared(texts.at(Number(stored)), style);
      case 'n':
        return !this.showsZeros && Number(stored) === 0 ? EMPTY : styles.showNumber(stored, style);
      case 'd':
        return styles.showDate(stored, style);
      case 'b':
        return { text: isOn(stored) ? 'TRUE' : 'FALSE', value: { boolean: isOn(stored) } };
      case 'e':
        return { text: stored };
      default:
        return styles.showText(stored, style);
    }
  }
}
