import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { wordingOf } from '#email/relays';
import { Suppressions } from '#email/suppressions';
import { amendUnlessHandingOver } from '#handover';
import { Database, type Sql } from '#platform/database';
import { WebhookEvents } from '#webhooks';
import { lockEmails, reopened } from '../actions/retry.js';
import { findBodies } from '../bodies.js';
import { findExcusedToReopen, findLaterLikeIt, noteReopened } from './sql/reopen-excused.js';

const EMAILS_PER_PASS = 200;
const MAX_COMPARED = 10;
const DETAIL = 'Retried because the relay went on to refuse other emails in the same words';

/** Whether its account has since sent the same people the same words. With too many to compare, it may have. */
async function wasSentAgain(sql: Sql, id: string): Promise<boolean> {
  const later = await findLaterLikeIt(sql, id, MAX_COMPARED + 1);
  if (later.length === 0) return false;
  if (later.length > MAX_COMPARED) return true;
  const first = await findBodies(sql, id);
  for (const again of later) {
    const { html, text } = await findBodies(sql, again.id);
    if (html === first.html && text === first.text) return true;
  }
  return false;
}

/** Queues again the emails that failed before their refusal proved to be the relay's. */
@Injectable()
export class Reopener {
  constructor(
    private readonly db: Database,
    private readonly events: WebhookEvents,
    private readonly suppressions: Suppressions,
  ) {}

  /** True when more is waiting. */
  async runOnce(): Promise<boolean> {
    const excused = await findExcusedToReopen(this.db, EMAILS_PER_PASS);
    if (excused.length === 0) return false;
    await this.events.commitWith(async (tx, report) => {
      const locked = await lockEmails(
        tx,
        excused.map(({ id }) => id),
      );
      // One that a worker has claimed meanwhile may be about to fail, and is looked at again.
      const emails = locked.filter(({ state }) => state !== 'claimed' && state !== 'handing_over');
      const amendments = [];
      for (const email of emails) {
        const wordings = excused
          .filter(({ id }) => id === email.id)
          .map(({ wordingHash }) => wordingHash);
        const again = reopened(email, DETAIL, ({ reply }) =>
          wordings.includes(hash('md5', wordingOf(reply ?? ''))),
        );
        // A client that was told of the failure may have sent a new email, and both must not arrive.
        if (!again || (await wasSentAgain(tx, email.id))) continue;
        amendments.push(again.amendment);
        (
          await this.suppressions.removeBounced(tx, email.accountId, email.id, again.recipients)
        ).forEach(report);
      }
      await amendUnlessHandingOver(tx, amendments);
      await noteReopened(
        tx,
        excused.filter(({ id }) => emails.some((email) => email.id === id)),
      );
    });
    return excused.length === EMAILS_PER_PASS;
  }
}
