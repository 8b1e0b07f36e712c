import type { SenderPermission } from '#email/domains';
import type { Relay } from '#email/relays';
import type { Channel, Lease, Outcome } from '#handover';
import { FairSemaphore } from '#platform/concurrency';
import type { Database, Transaction } from '#platform/database';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import { EMAIL_CHANNEL, stillDue, type Mark, type Progress, type Results } from '../progress.js';
import { newsIn, type Consequence, type Consequences } from './consequences.js';
import { messageFor } from './message.js';
import type { Screening } from './screening.js';
import { loadContent, loadEmails, type LoadedEmail } from './sql/load-emails.js';
import { afterAttempt, afterSilence, conclude, giveUp, withRefusals } from './verdict.js';

type EmailLease = Lease<Progress, Mark>;

// A large email is in memory several times over while it is encoded and sent.
const LARGE_BYTES = 2 * 1024 * 1024;
const LARGE_AT_ONCE = 2;

export class EmailChannel implements Channel<Progress, Mark> {
  readonly spec = EMAIL_CHANNEL;
  readonly capacity: Channel['capacity'];
  private readonly connections: FairSemaphore;
  private readonly largeEmails = new FairSemaphore(LARGE_AT_ONCE);

  constructor(
    private readonly db: Database,
    private readonly relay: Relay,
    connections: number,
    private readonly screening: Screening,
    private readonly consequences: Consequences,
  ) {
    this.connections = new FairSemaphore(connections);
    this.capacity = { perLane: connections * 10, total: connections * 30 };
  }

  trouble(): string | undefined {
    return this.relay.trouble();
  }

  async prepare(leases: EmailLease[]) {
    const emails = await loadEmails(
      this.db,
      leases.map(({ id }) => id),
    );
    const suppressed = await this.screening.suppressed(leases, emails);
    return (lease: EmailLease) =>
      this.deliver(lease, emails.get(lease.id), suppressed.get(lease.id));
  }

  recordAlongside(tx: Transaction, alongside: unknown[]) {
    return this.consequences.store(tx, alongside as Consequence[]);
  }

  private async deliver(
    lease: EmailLease,
    email: LoadedEmail | undefined,
    suppressed: Results | undefined,
  ): Promise<void> {
    if (!email) throw new Error(`Email ${lease.id} is missing`);
    const record = (outcome: Outcome<Progress>) => this.record(lease, email, outcome);
    const saved: Progress = { results: {}, ...lease.progress, unreported: undefined };
    if (lease.priorMark) {
      const why =
        "The worker stopped while the message was being handed over, and the relay's answer was lost";
      return record(afterSilence(email, saved, lease.priorMark.recipients, why));
    }
    if (lease.expired) {
      return record(giveUp(email, saved, 'Expired before it could be sent (Sendonce-Expires-In)'));
    }
    const progress = suppressed
      ? { ...saved, results: { ...saved.results, ...suppressed } }
      : saved;
    if (suppressed && stillDue(email.envelopeTo, progress.results).length === 0) {
      return record(conclude(email, saved, suppressed, 'Every remaining recipient is suppressed'));
    }
    const { refusal, sign } = await this.screening.sender(lease.accountId, email);
    if (refusal) return record(giveUp(email, progress, refusal));

    // The record is queued before the connection is passed on, and marks commit in order behind it,
    // so a killed worker leaves at most one unknown for each connection.
    const send = () =>
      this.connections.take(lease.lane, async () => ({
        recorded: record(await this.send(lease, email, progress, sign)),
      }));
    const { recorded } = await (email.bytes > LARGE_BYTES
      ? this.largeEmails.take(lease.lane, send)
      : send());
    await recorded;
  }

  private async send(
    lease: EmailLease,
    email: LoadedEmail,
    progress: Progress,
    sign: SenderPermission['sign'],
  ): Promise<Outcome<Progress>> {
    if (lease.revoked) return { state: 'queued', delayMs: 0 };
    const to = stillDue(email.envelopeTo, progress.results);
    const built = await this.build(email, to);
    if (typeof built === 'string') return giveUp(email, progress, built);
    const attempt = await this.relay.send({
      ...built,
      signature: await sign?.(built.message, []),
      from: email.envelopeFrom,
      to,
      abandoned: () => lease.revoked,
      beforeDot: (recipients, refused) => {
        const marked = withRefusals(progress, refused);
        const unreported = Object.keys(newsIn(marked.results, lease.progress));
        if (unreported.length > 0) marked.unreported = unreported;
        return lease.mark({ relay: this.relay.name, recipients }, marked);
      },
    });
    return afterAttempt(email, progress, attempt);
  }

  /** Apart from `send`, so that the content is not held as well while the relay takes the message. */
  private async build(email: LoadedEmail, to: string[]) {
    const content = email.content ?? (await loadContent(this.db, email.id));
    try {
      return messageFor(email, content, to);
    } catch (error) {
      return `The message could not be built: ${messageOf(error)}`;
    }
  }

  private async record(
    lease: EmailLease,
    email: LoadedEmail,
    outcome: Outcome<Progress>,
  ): Promise<void> {
    const alongside =
      outcome.progress && this.consequences.of(lease, email, outcome.progress.results);
    const recorded = await lease.record({ ...outcome, alongside });
    const { id: emailId, attempt } = lease;
    log[outcome.state === 'unknown' ? 'warn' : 'info'](
      { emailId, attempt, state: outcome.state, recorded },
      'email',
    );
  }
}
