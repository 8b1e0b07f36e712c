import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import Papa from 'papaparse';
import { Database } from '#platform/database';
import { assertContentKept } from '#platform/errors';
import type { PageQuery } from '#platform/paging';
import { PastImport } from './import.entity.js';
import { Lists } from './lists.js';
import { findOwned, pageOwned } from './owned.js';
import { readRejected } from './sql/read-rejected.js';

/** Without it, Excel reads UTF-8 as Windows-1252. */
const BYTE_ORDER_MARK = '\ufeff';

// Papa Parse's own pattern misses a formula that has a line break or a space before it.
const csvOf = (rows: unknown[][]) =>
  `${Papa.unparse(rows, { escapeFormulae: /^\s*[=+\-@]|^[\t\r]/ })}\r\n`;

@Injectable()
export class PastImports {
  constructor(
    private readonly db: Database,
    private readonly lists: Lists,
  ) {}

  async page(accountId: string, listId: string, query: PageQuery) {
    await this.lists.get(accountId, listId);
    return pageOwned(this.db.repository(PastImport), { accountId, listId }, query, 'DESC');
  }

  get(accountId: string, listId: string, id: string): Promise<PastImport> {
    return findOwned(this.db.repository(PastImport), 'Import', { id, accountId, listId });
  }

  /** Each rejected row as it came, after its number and the reason: ready to correct and import. */
  async rejectedCsv(accountId: string, listId: string, id: string): Promise<Readable> {
    const found = await this.get(accountId, listId, id);
    assertContentKept('import', found.contentRemovedAt);
    return Readable.from(this.lines(found), { objectMode: false });
  }

  private async *lines({ id, headers }: PastImport): AsyncIterable<string> {
    yield BYTE_ORDER_MARK + csvOf([['Rejected row', 'Rejected because', ...headers]]);
    for (let afterRow = 0; ;) {
      const rows = await readRejected(this.db, id, afterRow);
      const last = rows.at(-1);
      if (!last) return;
      afterRow = last.number;
      yield csvOf(
        rows.map(({ number, message, cells }) => [
          number,
          message,
          ...cells,
          ...headers.slice(cells.length).fill(''),
        ]),
      );
    }
  }
}
