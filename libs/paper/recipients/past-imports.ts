import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { runInTurn } from '#platform/concurrency';
import { Database } from '#platform/database';
import { assertContentKept } from '#platform/errors';
import { findInWindow, pageOf, type Page } from '#platform/paging';
import { BYTE_ORDER_MARK, csvOf } from './csv.js';
import { PastImport } from './import.entity.js';
import { Lists } from './lists.js';
import { findOwned } from './find-owned.js';
import { readRejected } from './sql/read-rejected.js';
import { importView, type ImportView } from './views.js';

@Injectable()
export class PastImports {
  constructor(
    private readonly db: Database,
    private readonly lists: Lists,
  ) {}

  page(accountId: string, listId: string, query: unknown): Promise<Page<ImportView>> {
    return pageOf(query, async (window) => {
      await this.lists.get(accountId, listId);
      return (await findInWindow(this.repository, { accountId, listId }, window)).map(importView);
    });
  }

  async get(accountId: string, listId: string, id: string): Promise<ImportView> {
    return importView(await this.find(accountId, listId, id));
  }

  /** Each rejected row as it came, after its number and the reason: ready to correct and import. */
  async rejectedCsv(accountId: string, listId: string, id: string): Promise<Readable> {
    const found = await this.find(accountId, listId, id);
    assertContentKept('import', found.contentRemovedAt);
    return Readable.from(this.lines(found), { objectMode: false });
  }

  private get repository() {
    return this.db.repository(PastImport);
  }

  private find(accountId: string, listId: string, id: string): Promise<PastImport> {
    return findOwned(this.repository, 'Import', { id, accountId, listId });
  }

  private async *lines({ id, accountId, headers }: PastImport): AsyncIterable<string> {
    yield BYTE_ORDER_MARK + csvOf([['Rejected row', 'Rejected because', ...headers]]);
    for (let afterRow = 0; ;) {
      const rows = await readRejected(this.db, id, afterRow);
      const last = rows.at(-1);
      if (!last) return;
      afterRow = last.number;
      yield await runInTurn(accountId, () =>
        csvOf(
          rows.map(({ number, message, cells }) => [
            number,
            message,
            ...cells,
            ...headers.slice(cells.length).fill(''),
          ]),
        ),
      );
    }
  }
}
