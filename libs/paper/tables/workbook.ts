import type { FileHandle } from 'node:fs/promises';
import { posix } from 'node:path';
import { decode } from 'saxen';
import { invalid } from '#platform/errors';
import { counted } from '#platform/text';
import { Archive, damagedWorkbook, isOn, type Attributes } from './archive.js';
import { SharedTexts } from './cell-text.js';
import type { DateOrder } from './conventions.js';
import { overLimit, UnpackBudget } from './limits.js';
import { NumberStyles } from './number-styles.js';
import { readOutline } from './sheet-outline.js';
import { readSheet } from './sheet.js';
import { HEAD_ROWS, lengthOf, unreadable, type OpenFile, type Row, type Table } from './table.js';
import { fold } from './text.js';

const WORKBOOK = 'xl/workbook.xml';
const RELATIONSHIPS = 'xl/_rels/workbook.xml.rels';
const MAX_INDEX_BYTES = 4 * 1024 * 1024;
const MAX_SHEETS = 100;
const MAX_HEAD_LENGTH = 256 * 1024;

interface Sheet {
  name: string;
  part: string;
  visible: boolean;
}

export interface WorkbookOptions {
  sheet?: string;
  /** The country in whose conventions its cells are shown. */
  country: string;
  dateOrder?: DateOrder;
}

/** Offers each visible sheet, or only the one asked for. */
export async function openWorkbook(file: FileHandle, options: WorkbookOptions): Promise<OpenFile> {
  const { size } = await file.stat();
  const archive = await Archive.open(file, size);
  try {
    if (archive.sizeOf(WORKBOOK) === undefined) {
      throw unreadable('is a ZIP, ODS, Numbers, XLSB or Word file: save the list as CSV or XLSX');
    }
    const { sheets, partOfType, countsFrom1904, awaitsCalculation } = await readIndex(archive);
    const chosen = choose(sheets, options.sheet);
    if (new Set(chosen.map(({ part }) => part.toLowerCase())).size < chosen.length)
      throw damagedWorkbook();
    const styles = new NumberStyles(options.country, countsFrom1904, options.dateOrder);
    const stylesPart = partOfType('styles');
    if (stylesPart) await styles.read(archive, stylesPart);
    const texts = await SharedTexts.read(archive, partOfType('sharedStrings'));

    const tables: Table[] = [];
    const workbook = { archive, texts, styles, awaitsCalculation };
    const headBudget = new UnpackBudget(size);
    let mergeCount = 0;
    for (const { name, part } of chosen) {
      const { merges, rowsAtMost } = await readOutline(archive, part, mergeCount);
      mergeCount += merges.length;
      tables.push({
        sheet: name,
        head: await headOf(readSheet(workbook, part, merges, headBudget)),
        rows: () => readSheet(workbook, part, merges, new UnpackBudget(size)),
        rowsAtMost: () => Promise.resolve(rowsAtMost),
      });
    }
    return { tables, close: () => archive.close() };
  } catch (error) {
    archive.close();
    throw error;
  }
}

async function readIndex(archive: Archive) {
  const relationships = (await elementsOf(archive, RELATIONSHIPS))('Relationship');
  const partOf = ({ Target = '' }: Attributes) => posix.resolve('/xl', decode(Target)).slice(1);
  const parts = new Map(relationships.map((link) => [link.Id, partOf(link)]));
  const elements = await elementsOf(archive, WORKBOOK);

  return {
    sheets: elements('sheet').map((sheet): Sheet => {
      const id = Object.entries(sheet).find(([name]) => name.endsWith(':id'))?.[1];
      const visible = (sheet.state ?? 'visible') === 'visible';
      return { name: decode(sheet.name ?? ''), part: parts.get(id) ?? '', visible };
    }),
    countsFrom1904: elements('workbookPr').some(({ date1904 }) => isOn(date1904)),
    awaitsCalculation: elements('calcPr').some(
      ({ fullCalcOnLoad, calcCompleted = '1' }) => isOn(fullCalcOnLoad) || !isOn(calcCompleted),
    ),
    partOfType: (type: string) => {
      const link = relationships.find(({ Type }) => Type?.endsWith(`/${type}`));
      return link && partOf(link);
    },
  };
}

async function elementsOf(archive: Archive, part: string) {
  if ((archive.sizeOf(part) ?? 0) > MAX_INDEX_BYTES) throw damagedWorkbook();
  const found: [string, Attributes][] = [];
  await archive.parse(part, { open: (name, attributes) => found.push([name, attributes()]) });
  return (wanted: string) =>
    found.filter(([name]) => name === wanted).map(([, attributes]) => attributes);
}

function choose(sheets: Sheet[], wanted?: string): Sheet[] {
  if (wanted === undefined) {
    const visible = sheets.filter((sheet) => sheet.visible);
    if (visible.length > MAX_SHEETS)
      throw overLimit(`${counted(MAX_SHEETS, 'sheets')}: give sheet`);
    return visible;
  }
  const sheet = sheets.find(({ name }) => fold(name.trim()) === fold(wanted.trim()));
  if (sheet) return [sheet];
  const names = sheets.slice(0, MAX_SHEETS).map(({ name }) => `"${name}"`);
  throw invalid('sheet', `sheet must be one of ${names.join(', ')}`);
}

async function headOf(sheet: AsyncIterable<Row[]>): Promise<Row[]> {
  const head: Row[] = [];
  let length = 0;
  for await (const rows of sheet) {
    for (const row of rows) {
      length += lengthOf(row);
      if (head.push(row) >= HEAD_ROWS || length > MAX_HEAD_LENGTH) return head;
    }
  }
  return head;
}
