import type { FileHandle } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { chunksOf } from './chunks.js';
import { openDelimited } from './delimited.js';
import { unreadable, type OpenFile } from './table.js';
import { openWorkbook, type WorkbookOptions } from './workbook.js';

interface FileOptions extends WorkbookOptions {
  encoding?: string;
}

const OTHER_KINDS: [signature: string, kind: string][] = [
  ['\xd0\xcf\x11\xe0', 'an old Excel workbook (.xls), or has a password'],
  ['%PDF', 'a PDF'],
  ['{\\rtf', 'a rich text document'],
  ['\x1f\x8b', 'compressed with gzip'],
  ['\x89PNG', 'an image'],
  ['\xff\xd8\xff', 'an image'],
];

/** Goes by the first bytes, as a file's name and content type are often wrong. */
export async function openFile(file: FileHandle, options: FileOptions): Promise<OpenFile> {
  const start = (await buffer(chunksOf(file, { end: 8 }))).toString('latin1');
  if (start.startsWith('PK\x03\x04')) return openWorkbook(file, options);

  const other = OTHER_KINDS.find(([signature]) => start.startsWith(signature));
  if (other) throw unreadable(`is ${other[1]}: save the list as CSV or XLSX`);
  return {
    tables: await openDelimited(file, options.encoding),
    close: () => undefined,
  };
}
