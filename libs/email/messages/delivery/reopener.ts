import { Injectable } from '@nestjs/common';
import { hash } from 'node:crypto';
import { wordingOf } from '#email/relays';
import { Suppressions } from '#email/suppressions';
import { amendUnlessHandingOver } from '#handover';
import { Database } from '#platform/database';
import { WebhookEvents } from '#webhooks';
import { lockEmails, reopened } from '../actions/retry.js';
import { findSentAgain } from './sent-again.js';
import { findExcusedToReopen, noteReopened } from './sql/reopen-excused.js';

const EMAILS_PER_PASS = 200;
const DETAIL = 'Retried because the relay went on to refuse other emails in the same words';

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
    const ids = excused.map(({ id }) => id);
    const sentAgain = await findSentAgain(this.db, ids);
    await this.events.commitWith(async (tx, report) => {
      const locked = await lockEmails(tx, ids);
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
        if (!again || sentAgain.has(email.id)) continue;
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
