import { Accounts } from '#accounts';
import { findFailedEmails, retryEmails } from '#email/messages';
import { withDatabase } from './database.js';
import { print, type OutputOptions } from './output.js';
import { readSince } from './since.js';

export interface RetryOptions extends OutputOptions {
  since: string;
  account?: string;
  reply?: string;
  dryRun?: boolean;
}

const emails = (count: number) => `${count} failed email${count === 1 ? '' : 's'}`;

export function retry({ account, reply, dryRun, json, ...options }: RetryOptions): Promise<void> {
  const since = readSince(options.since);
  // An unset shell variable must not widen the retry to every email.
  if (reply?.trim() === '') throw new Error('--reply is empty');
  if (account?.trim() === '') throw new Error('--account is empty');
  const say = (line: string) => {
    if (!json) console.log(line);
  };

  return withDatabase(async (db) => {
    const accountId = account && (await new Accounts(db).find(account)).id;
    const failed = await findFailedEmails(db, { since, accountId, reply });
    const found = failed.length;
    say(`Found ${emails(found)} since ${since.toISOString()}.`);

    const retried = dryRun ? 0 : await retryEmails(db, failed);
    say(dryRun ? 'This was a dry run: none was retried.' : `Retried ${retried}.`);
    if (!dryRun && retried < found)
      say(`Left ${found - retried} that changed meanwhile, or whose recipients were erased.`);
    if (json) print({ since, found, retried }, { json });
  });
}
