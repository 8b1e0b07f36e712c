import {
  amendUnlessHandingOver,
  lockHandovers,
  type Amendment,
  type HandoverState,
  type RowAtAttempt,
} from '#handover';
import type { Database, Sql } from '#platform/database';
import { nextRound } from '../copies.js';
import type { Email } from '../email.entity.js';
import { isErased } from '../erased.js';
import {
  hasUnknown,
  resultFor,
  withStatus,
  type Progress,
  type RecipientResult,
} from '../progress.js';

const DETAIL = 'Retried on request';
const EMAILS_PER_COMMIT = 500;
/** Each is kept for its reports, and is read and written again with every later outcome. */
const MAX_EARLIER_COPIES = 1000;

export type LockedEmail = Pick<Email, 'id' | 'accountId' | 'envelopeTo' | 'contentRemovedAt'> & {
  state: HandoverState;
  attempt: number;
  progress: Progress | null;
  expired: boolean;
};

/** Which failed emails to retry. */
export interface FailedFilter {
  since: Date;
  accountId?: string;
  /** A part of the relay's reply or of the reason, in any case. */
  reply?: string;
}

/** Reads emails that nothing else can change until the transaction ends. */
export async function lockEmails(tx: Sql, ids: string[]): Promise<LockedEmail[]> {
  await lockHandovers(tx, ids);
  return tx.query<LockedEmail>(
    `SELECT id, e.account_id AS "accountId", envelope_to AS "envelopeTo",
       content_removed_at AS "contentRemovedAt", state, attempt, progress,
       (expires_at <= now()) IS TRUE AS expired
     FROM emails e JOIN handovers USING (id) WHERE id = ANY ($1)`,
    [ids],
  );
}

const notHavingIt = ({ envelopeTo, progress }: LockedEmail) =>
  withStatus(envelopeTo, progress?.results ?? {}, 'failed', 'bounced', 'suppressed').filter(
    (address) => !isErased(address),
  );

/** It has finished at that attempt, and someone is known not to have it. */
export const isRetryable = (email: LockedEmail, attempt: number | undefined) =>
  email.attempt === attempt &&
  (email.state === 'failed' || email.state === 'sent') &&
  notHavingIt(email).length > 0;

export const hasTooManyCopies = ({ progress }: LockedEmail) =>
  (progress?.otherCopies?.length ?? 0) >= MAX_EARLIER_COPIES;

/** The email queued again for the chosen ones of those who are known not to have it, if there are any. */
export function reopened(
  email: LockedEmail,
  detail: string,
  isChosen: (result: RecipientResult) => boolean = () => true,
) {
  const { id, state, progress: before } = email;
  if (!before || state === 'canceled' || email.expired || email.contentRemovedAt) return undefined;
  if (hasTooManyCopies(email)) return undefined;
  const recipients = notHavingIt(email).filter((address) =>
    isChosen(before.results[address] as RecipientResult),
  );
  if (recipients.length === 0) return undefined;
  const results = { ...before.results, ...resultFor(recipients, 'queued', null) };
  const progress: Progress = {
    results,
    resent: before.resent,
    unknownAt: before.unknownAt,
    ...nextRound(email.envelopeTo, before, recipients),
  };
  const amendment: Amendment = {
    id,
    state: 'queued',
    kind: 'retried',
    detail,
    progress,
    partlyUnknown: hasUnknown(results),
  };
  return { amendment, recipients };
}

/**
 * Gives how many were queued again. An email that is still under way or has moved past its attempt is
 * left alone, so repeating the call sends nothing twice. Recovery finds them, so no job is needed.
 */
export async function retryEmails(db: Database, rows: RowAtAttempt[]): Promise<number> {
  let retried = 0;
  for (let start = 0; start < rows.length; start += EMAILS_PER_COMMIT) {
    const attempts = new Map(
      rows.slice(start, start + EMAILS_PER_COMMIT).map(({ id, attempt }) => [id, attempt]),
    );
    retried += await db.transaction(async (tx) => {
      const amendments = (await lockEmails(tx, [...attempts.keys()]))
        .filter((email) => isRetryable(email, attempts.get(email.id)))
        .flatMap((email) => reopened(email, DETAIL)?.amendment ?? []);
      await amendUnlessHandingOver(tx, amendments);
      return amendments.length;
    });
  }
  return retried;
}

/** Failed and bounced emails that can be retried, oldest first. One that bounced later is still `sent`. */
export const findFailedEmails = (db: Database, { since, accountId, reply = '' }: FailedFilter) =>
  db.query<RowAtAttempt>(
    `SELECT id, attempt FROM (
       SELECT * FROM handovers WHERE state = 'failed' AND channel = 'email' AND updated_at >= $1
       UNION ALL
       SELECT * FROM handovers WHERE state = 'sent' AND channel = 'email'
         AND id IN (SELECT email_id FROM email_events WHERE kind = 'bounced' AND created_at >= $1)
     ) h
     WHERE ($2::uuid IS NULL OR account_id = $2) AND (expires_at <= now()) IS NOT TRUE
       AND (SELECT content_removed_at IS NULL FROM emails WHERE id = h.id)
       AND EXISTS (
         SELECT FROM jsonb_each(progress -> 'results')
         WHERE value ->> 'status' IN ('failed', 'bounced') AND strpos(lower(coalesce(value ->> 'reply', '')), lower($3)) > 0)
     ORDER BY id`,
    [since, accountId ?? null, reply],
    120_000,
  );
