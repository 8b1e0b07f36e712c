import { Injectable } from '@nestjs/common';
import { FairSemaphore } from '#platform/concurrency';
import { Settings } from '#platform/config';
import type { Transaction } from '#platform/database';
import { liveAccountOf, newId } from '#platform/ids';
import type { Dedupe, Keys } from './address/keys.js';
import { PastImport } from './import.entity.js';
import type { ImportedRow } from './import/outcome.js';
import { readSource, type ImportSource } from './import/read-source.js';
import type { ImportReport } from './import/report.js';
import { runImport } from './import/run-import.js';
import { readListUpload, type ListUpload } from './list-upload.js';
import type { List } from './list.entity.js';
import { Lists } from './lists.js';
import { ImportOptionsDto } from './recipient.dto.js';
import { changeCount } from './sql/change-count.js';
import { findHeld } from './sql/find-held.js';
import { insertRecipients } from './sql/insert-recipients.js';
import { insertRejected } from './sql/insert-rejected.js';

interface ImportRules {
  dedupe?: Dedupe | null;
}

@Injectable()
export class Importer {
  private readonly turns: FairSemaphore;

  constructor(
    private readonly lists: Lists,
    settings: Settings,
  ) {
    // Parsing shares one thread, so a third import at once would add memory and no speed.
    // An account has one at a time, which leaves the other place to everyone else.
    this.turns = new FairSemaphore(settings.databasePoolSize >= 6 ? 2 : 1, { perLane: 1 });
  }

  /** Wrap the whole transaction of an import in this, so that one that waits holds no connection. */
  inTurn<T>(accountId: string, work: () => Promise<T>): Promise<T> {
    return this.turns.take(liveAccountOf(accountId), work);
  }

  /** All of the rows that can be mailed are added, in one commit, or none is. */
  intoList(accountId: string, listId: string, upload: ListUpload) {
    const source = readListUpload(ImportOptionsDto, upload);
    return this.lists.change<ImportReport>(
      accountId,
      listId,
      (tx, list) => store(tx, list, source, { dedupe: source.dedupe }),
      (begin) => this.inTurn(accountId, begin),
    );
  }

  async intoNewList(
    tx: Transaction,
    accountId: string,
    name: string,
    source: ImportSource,
    rules: ImportRules,
  ) {
    const list = await this.lists.insert(accountId, name, tx);
    const report = await store(tx, list, source, rules);
    list.recipientCount = report.imported;
    return { list, report };
  }

  /** Reads exactly as an import does, and stores nothing. */
  preview(
    source: ImportSource,
    { dedupe }: ImportRules,
    take: (rows: ImportedRow[]) => Promise<unknown>,
  ): Promise<ImportReport> {
    return readSource(source, (reading) =>
      runImport(reading, dedupe, { take: async (rows) => rows.length > 0 && (await take(rows)) }),
    );
  }
}

function store(tx: Transaction, list: List, source: ImportSource, { dedupe }: ImportRules) {
  const id = newId();
  const holds = async (rows: Keys[], by: Dedupe) =>
    (await findHeld(tx, list.id, rows, by)).map(Boolean);

  return readSource(source, async (reading): Promise<ImportReport> => {
    const report = await runImport(reading, dedupe, {
      holds: list.recipientCount > 0 ? holds : undefined,
      async take(rows, rejected, hidden) {
        await changeCount(tx, list.id, rows.length);
        if (rows.length > 0) await insertRecipients(tx, list, rows);
        const unimported = [...rejected, ...hidden];
        if (unimported.length > 0) await insertRejected(tx, id, unimported);
      },
    });
    const { total, imported, duplicates, rejectedCount, repairedCount } = report;
    await tx.manager.insert(PastImport, {
      id,
      accountId: list.accountId,
      listId: list.id,
      filename: ('file' in source && source.file.filename) || null,
      headers: reading.headers,
      total,
      imported,
      duplicates,
      rejectedCount,
      repairedCount,
      createdAt: new Date(),
    });
    return Object.assign(report, { id });
  });
}
