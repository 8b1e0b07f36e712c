import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { readSource } from '../../libs/paper/recipients/import/read-source.js';
import { runImport } from '../../libs/paper/recipients/import/run-import.js';

/** Imports a file's content, or an array of JSON recipients, with no database. */
export async function readList(content: string | Uint8Array | object[], options: any = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'sendonce-import-'));
  const path = join(folder, 'list');
  writeFileSync(path, Array.isArray(content) ? '' : content);
  const file = { content: await open(path) };
  try {
    const source = Array.isArray(content) ? { rows: content } : { file };
    const rows: any[] = [];
    const report = await readSource({ ...source, ...options }, (reading) =>
      runImport(reading, options.dedupe, { take: async (taken) => rows.push(...taken) }),
    );
    return { ...report, rows, recipients: rows.map((row) => ({ ...row, row: 0 })) };
  } finally {
    await file.content.close();
    rmSync(folder, { recursive: true });
  }
}

export const textCell = (value: string) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;

/** A row with the texts of `line`, then any more cells as XML. */
export const rowOf = (line: string, more = '', attributes = '') =>
  `<row ${attributes}>${line.split(',').map(textCell).join('')}${more}</row>`;

/**
 * An XLSX file from each sheet's rows. Styles count from 1 in `formats`, where a number is a
 * built-in format. `before` and `after` are XML around the rows.
 */
export function workbook(
  sheets: Record<string, string>,
  {
    formats = ['"$"#,##0.00', 'mmmm d, yyyy', 9, 14] as (string | number)[],
    properties = '',
    before = '',
    after = '',
  } = {},
) {
  const names = Object.keys(sheets);
  const link = (id: string, type: string) =>
    `<Relationship Id="${id}" Type="x/${type}" Target="${id}.xml"/>`;
  const ids = formats.map((format, at) => (typeof format === 'number' ? format : 164 + at));
  const custom = formats.map((format, at) =>
    typeof format === 'number' ? '' : `<numFmt numFmtId="${ids[at]}" formatCode='${format}'/>`,
  );
  const parts = {
    'xl/workbook.xml': `<workbook>${properties}${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join('')}</workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((name) => link(name, 'worksheet')).join('')}${link('styles', 'styles')}${link('texts', 'sharedStrings')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${custom.join('')}</numFmts><cellXfs>${[0, ...ids].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/texts.xml':
      '<sst><si/><si><r><t>Lee &amp; </t></r><r><t>Söhne</t></r><rPh><t>no</t></rPh></si></sst>',
    ...Object.fromEntries(
      names.map((name) => [
        `xl/${name}.xml`,
        `<worksheet>${before}<sheetData>${sheets[name]}</sheetData>${after}</worksheet>`,
      ]),
    ),
  };
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))),
  );
}
