import type { Channel, ChannelHealth, Outcome, RowAtAttempt } from '#handover';

import { Grouper } from '#platform/concurrency';
import type { Database, Transaction } from '#platform/database';
import { log } from '#platform/logging';
import { retryEmails } from '../actions/retry.js';
import { hasUnknown, stillDue, type Mark, type Progress, type Results } from '../progress.js';
import type { Consequence, Consequences } from './consequences.js';
import type { EmailLease, Sending } from './email-sender.js';
import { buildMessage } from './message.js';
import type { Screening } from './screening.js';
import { loadEmails, type LoadedEmail } from './sql/load-emails.js';
import { isExcused } from './sql/refusals.js';
import { afterSilence, conclude, endSuspense, giveUp, withResults } from './verdict.js';

/** A relay may use the same words for an outage and for a bad email, which must still fail. */
const MAX_EXCUSALS_BY_PRECEDENT = 3;

/** Up to this many of an account's emails are read together with other accounts'. */
const MAX_SHARING_A_READ = 4;

const progressOf = ({ progress }: EmailLease): Progress => ({
  results: {},
  ...progress,
  unreported: undefined,
});

/** Where a channel's email goes: to the relays, or for test mail nowhere. */
export interface Outlet extends Pick<Channel, 'spec' | 'capacity'> {
  health(): ChannelHealth;
  send(sending: Sending): Promise<void>;
}

/** Ends each claimed email that must not go, and gives the rest to the outlet. */
export class EmailChannel implements Channel<Progress, Mark> {
  readonly spec: Channel['spec'];
  readonly capacity: Channel['capacity'];
  /** With a query each, hundreds of accounts that send one email each would fill the pool's line. */
  private readonly sharedReads = new Grouper(
    async (group: EmailLease[][]) => {
      const step = await this.read(group.flat());
      return group.map(() => step);
    },
    { maxWeight: 50, weigh: ({ length }) => length },
  );

  constructor(
    private readonly db: Database,
    private readonly outlet: Outlet,
    private readonly screening: Screening,
    private readonly consequences: Consequences,
  ) {
    this.spec = outlet.spec;
    this.capacity = outlet.capacity;
  }

  health() {
    return this.outlet.health();
  }

  prepare(leases: EmailLease[]) {
    return leases.length > MAX_SHARING_A_READ ? this.read(leases) : this.sharedReads.add(leases);
  }

  async rehearse({ id, accountId }: EmailLease): Promise<void> {
    const email = (await loadEmails(this.db, [id])).get(id);
    if (!email) return;
    const building = { accountId, recipients: email.envelopeTo, isAbandoned: () => false };
    const built = await buildMessage(this.db, email, building);
    if (typeof built !== 'object') return;
    const { sign } = await this.screening.sender(accountId, email);
    await sign?.(built.message, []);
  }

  async setAside(lease: EmailLease, reason: string): Promise<void> {
    const email = (await loadEmails(this.db, [lease.id], { withContent: false })).get(lease.id);
    if (!email) throw new Error(`Email ${lease.id} is missing`);
    await this.record(lease, email, giveUp(email, progressOf(lease), reason));
  }

  recordAlongside(tx: Transaction, alongside: unknown[]) {
    return this.consequences.store(tx, alongside as Consequence[]);
  }

  addToStatement(alongside: unknown[]) {
    return this.consequences.addToStatement(alongside as Consequence[]);
  }

  retryFailed(rows: RowAtAttempt[]) {
    return retryEmails(this.db, rows);
  }

  private async read(leases: EmailLease[]) {
    const emails = await loadEmails(
      this.db.prepared,
      leases.map(({ id }) => id),
    );
    const suppressed = await this.screening.suppressed(leases, emails);
    return (lease: EmailLease) =>
      this.deliver(lease, emails.get(lease.id), suppressed.get(lease.id));
  }

  private async deliver(
    lease: EmailLease,
    email: LoadedEmail | undefined,
    suppressed: Results = {},
  ): Promise<void> {
    if (!email) throw new Error(`Email ${lease.id} is missing`);
    const record = (outcome: Outcome<Progress>) => this.record(lease, email, outcome);
    let progress = progressOf(lease);
    if (lease.priorMark) {
      const why =
        "The worker stopped while the message was being handed over, and the relay's answer was lost";
      return record(
        afterSilence(email, progress, { ...lease.priorMark, attempt: lease.attempt }, why),
      );
    }

    const suspended = Object.entries(progress.results).filter(([, result]) => result.unlessExcused);
    if (suspended.length > 0 || progress.refusedBy) {
      progress = await this.reconsider(email.id, progress, Object.fromEntries(suspended));
    }
    if (stillDue(email.envelopeTo, progress.results).length === 0) {
      return record(
        conclude(email, progress, {}, suspended[0]?.[1].reply ?? 'Nobody is left to send to'),
      );
    }
    if (lease.expired)
      return record(
        giveUp(email, progress, 'Expired before it could be sent (Sendonce-Expires-In)'),
      );
    // Retention can take a failed email's content just as someone retries it.
    if (email.isContentRemoved)
      return record(giveUp(email, progress, 'Its content has been removed'));

    progress = withResults(progress, suppressed);
    if (stillDue(email.envelopeTo, progress.results).length === 0) {
      return record(conclude(email, progress, {}, 'Every remaining recipient is suppressed'));
    }
    const { refusal, sign } = await this.screening.sender(lease.accountId, email);
    if (refusal) return record(giveUp(email, progress, refusal));

    await this.outlet.send({ lease, email, progress, sign, record });
  }

  /** Settles a refusal in unknown words, now that other emails have had time to meet it too. */
  private async reconsider(id: string, progress: Progress, suspended: Results): Promise<Progress> {
    const { excusals = 0 } = progress;
    const byPrecedent = Object.keys(suspended).length > 0 && excusals < MAX_EXCUSALS_BY_PRECEDENT;
    const excused = await isExcused(this.db, id, byPrecedent);
    const settled = withResults(progress, endSuspense(suspended, excused));
    return excused ? { ...settled, refusedBy: undefined, excusals: excusals + 1 } : settled;
  }

  private async record(
    lease: EmailLease,
    email: LoadedEmail,
    outcome: Outcome<Progress>,
  ): Promise<void> {
    const results = outcome.progress?.results;
    outcome.partlyUnknown = results && hasUnknown(results);
    if (outcome.progress)
      Object.assign(outcome, this.consequences.of(lease, email, outcome.progress));
    const recorded = await lease.record(outcome);
    const { id: emailId, attempt } = lease;
    log[outcome.state === 'unknown' ? 'warn' : 'info'](
      { emailId, attempt, state: outcome.state, recorded },
      'email',
    );
  }
}
