import { Injectable } from '@nestjs/common';
import { Readable } from 'node:stream';
import {
  countLeftOutRows,
  hasUnindexedRows,
  indexLeftOutRows,
  readAllLeftOutRows,
  readLeftOutHeaders,
  readLeftOutRows,
  type LeftOutFilter,
  type LeftOutRow,
} from '#paper/letters';
import { BYTE_ORDER_MARK, csvOf } from '#paper/recipients';
import { mapInTurns } from '#platform/concurrency';
import { Database } from '#platform/database';
import { pageOf, type Page, type PageQuery } from '#platform/paging';
import { catchUp } from './catch-up.js';

const LANE = 'console';
/** A list can be made of any number of files, and every row is as wide as all their headers together. */
const MAX_SHARED_COLUMNS = 1000;

/** Two columns of one file may share a header, so each is known by its header and its count. */
const columnKeysOf = (headers: string[]) =>
  headers.map(
    (header, at) => `${headers.slice(0, at).filter((h) => h === header).length} ${header}`,
  );

/** The rows of campaigns' lists that got no letter. For the console: no account is checked here. */
@Injectable()
export class LeftOutRows {
  constructor(private readonly db: Database) {}

  counts(campaignId: string) {
    return countLeftOutRows(this.db, campaignId);
  }

  /** A campaign's in the order of its list, and otherwise the newest first. */
  async page(filter: LeftOutFilter, query: PageQuery) {
    const { db } = this;
    const isIndexed =
      !filter.q ||
      (await catchUp(
        () => hasUnindexedRows(db, filter),
        () => indexLeftOutRows(db, filter),
      ));
    const page: Page<LeftOutRow> = await pageOf(
      query,
      (window) => readLeftOutRows(db, filter, window),
      { order: filter.campaignId ? 'ASC' : 'DESC' },
    );
    return { ...page, incomplete: !isIndexed };
  }

  /** Each row under its own file's headers, after its number and the reason: ready to correct and mail. */
  csv(campaignId: string, whyOf: (row: LeftOutRow) => string): Readable {
    return Readable.from(this.lines(campaignId, whyOf), { objectMode: false });
  }

  private async *lines(
    campaignId: string,
    whyOf: (row: LeftOutRow) => string,
  ): AsyncIterable<string> {
    const all = await readLeftOutHeaders(this.db, campaignId);
    const places = new Map<string, number>();
    const placeOf = (key: string) => {
      if (!places.has(key) && places.size < MAX_SHARED_COLUMNS) places.set(key, places.size);
      return places.get(key);
    };
    const columnsOf = new Map(
      await mapInTurns(
        LANE,
        all,
        (headers) => [headers.join('\0'), columnKeysOf(headers).map(placeOf)] as const,
      ),
    );
    const headers = [...places.keys()].map((key) => key.slice(key.indexOf(' ') + 1));
    yield BYTE_ORDER_MARK + csvOf([['Row in the list', 'Why it got no mail', ...headers]]);
    for await (const rows of readAllLeftOutRows(this.db, { campaignId })) {
      const lines = await mapInTurns(LANE, rows, (row) => {
        const columns = columnsOf.get(row.headers.join('\0')) ?? [];
        const cells = headers.map(() => '');
        // A row keeps at its end the cells that have no header here.
        for (const [at, cell] of (row.cells ?? []).entries())
          cells[columns[at] ?? cells.length] = cell;
        return csvOf([[row.number, whyOf(row), ...cells]]);
      });
      yield lines.join('');
    }
  }
}
