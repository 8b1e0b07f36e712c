import type { Database } from '#platform/database';
import { eraseContent } from '../erasure/erase-content.js';
import { removeReportedWords } from '../reported/remove-words.js';
import { takeDueRemovals } from './sql/pending-removals.js';
import { removeEmailContent } from './sql/remove-email-content.js';

/**
 * Removes the content of queued emails that have finished, whether they were queued for their age
 * or by an erasure. Gives the number that it looked at, finished or not.
 */
export const removeDueEmailContent = (db: Database, days: number | undefined, limit: number) =>
  db.transaction(async (tx) => {
    const due = await takeDueRemovals(tx, days, limit);
    const ready = due.filter(({ ready }) => ready);
    const erased = ready.filter(({ erasing }) => erasing);
    const ids = ready.map(({ id }) => id);
    await eraseContent(tx, erased);
    await removeEmailContent(tx, ids);
    await removeReportedWords(tx, ids);
    return due.length;
  });
