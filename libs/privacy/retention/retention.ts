import { Injectable } from '@nestjs/common';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { eraseContent } from '../erasure/erase-content.js';
import { queueOldEmails, takeDueRemovals } from './sql/pending-removals.js';
import { removeEmailContent } from './sql/remove-email-content.js';
import { removeOldLetterContent } from './sql/remove-letter-content.js';
import { removeOldRejectedRows } from './sql/remove-rejected-rows.js';
import { settleOldDraft } from './sql/settle-old-draft.js';

const EMAILS_PER_PASS = 200;
const BATCHES_PER_PASS = 10;
const ROWS_PER_PASS = 5000;

/** Removes content older than RETENTION_DAYS and abandoned drafts, and ends erasures that waited. */
@Injectable()
export class Retention {
  constructor(
    private readonly db: Database,
    private readonly settings: Settings,
  ) {}

  /** One bounded pass. True when more is waiting. */
  async runOnce(): Promise<boolean> {
    const days = this.settings.retentionDays;
    const full =
      days === undefined
        ? []
        : [
            (await queueOldEmails(this.db, days, EMAILS_PER_PASS)) === EMAILS_PER_PASS,
            (await removeOldLetterContent(this.db, days, BATCHES_PER_PASS)) === BATCHES_PER_PASS,
            (await removeOldRejectedRows(this.db, days, ROWS_PER_PASS)) === ROWS_PER_PASS,
          ];
    full.push((await this.removeDue(days)) === EMAILS_PER_PASS, await settleOldDraft(this.db));
    return full.includes(true);
  }

  private removeDue(days: number | undefined): Promise<number> {
    return this.db.transaction(async (tx) => {
      const due = await takeDueRemovals(tx, days, EMAILS_PER_PASS);
      const ready = due.filter(({ ready }) => ready);
      await eraseContent(
        tx,
        ready.filter(({ erasing }) => erasing),
      );
      await removeEmailContent(
        tx,
        ready.map(({ id }) => id),
      );
      return due.length;
    });
  }
}
