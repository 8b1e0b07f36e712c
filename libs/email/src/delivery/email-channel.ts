import { log, messageOf, Turns } from '#common';
import type { Database } from '#database';
import type { Channel, Lease, Outcome } from '#idempotency';
import { stillDue, type Mark, type Progress } from '../progress.js';
import { messageFor } from './message.js';
import type { Relay } from './relay.js';
import { loadContent, loadEmails, type LoadedEmail } from './sql/load-emails.js';
import { afterAttempt, afterSilence, giveUp, withRefusals } from './verdict.js';

type EmailLease = Lease<Progress, Mark>;

// A large email is in memory several times over while it is encoded and sent.
const LARGE_BYTES = 2 * 1024 * 1024;
const LARGE_AT_ONCE = 2;

export class EmailChannel implements Channel<Progress, Mark> {
  readonly name = 'email';
  readonly capacity: Channel['capacity'];
  private readonly connections: Turns;
  private readonly largeEmails = new Turns(LARGE_AT_ONCE);

  constructor(
    private readonly db: Database,
    private readonly relay: Relay,
    connections: number,
  ) {
    this.connections = new Turns(connections);
    this.capacity = { perLane: connections * 10, total: connections * 30 };
  }

  trouble(): string | undefined {
    return this.relay.trouble();
  }

  async handOver(leases: EmailLease[]): Promise<void> {
    const emails = await loadEmails(
      this.db,
      leases.map(({ id }) => id),
    );
    // Every send must end before this returns: returning gives back the leases that have no record.
    const results = await Promise.allSettled(
      leases.map((lease) => this.deliver(lease, emails.get(lease.id))),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  private async deliver(lease: EmailLease, email: LoadedEmail | undefined): Promise<void> {
    if (!email) throw new Error(`Email ${lease.id} is missing`);
    const progress = lease.progress ?? { results: {} };
    if (lease.priorMark) {
      const why =
        "The worker stopped while the message was being handed over, and the relay's answer was lost";
      await this.record(lease, afterSilence(email, progress, lease.priorMark.recipients, why));
    } else if (lease.expired) {
      await this.record(
        lease,
        giveUp(email, progress, 'Expired before it could be sent (Sendonce-Expires-In)'),
      );
    } else {
      // The record is queued before the connection is passed on, and marks commit in order behind it,
      // so a killed worker leaves at most one unknown for each connection.
      const send = () =>
        this.connections.take(lease.lane, async () => ({
          recorded: this.record(lease, await this.send(lease, email, progress)),
        }));
      const { recorded } = await (email.bytes > LARGE_BYTES
        ? this.largeEmails.take(lease.lane, send)
        : send());
      await recorded;
    }
  }

  private async send(
    lease: EmailLease,
    email: LoadedEmail,
    progress: Progress,
  ): Promise<Outcome<Progress>> {
    if (lease.revoked) return { state: 'queued', delayMs: 0 };
    const to = stillDue(email.envelopeTo, progress.results);
    const content = email.content ?? (await loadContent(this.db, email.id));
    let built;
    try {
      built = messageFor(email, content, to);
    } catch (error) {
      return giveUp(email, progress, `The message could not be built: ${messageOf(error)}`);
    }
    const attempt = await this.relay.send({
      ...built,
      from: email.envelopeFrom,
      to,
      abandoned: () => lease.revoked,
      beforeDot: (recipients, refused) =>
        lease.mark({ relay: this.relay.name, recipients }, withRefusals(progress, refused)),
    });
    return afterAttempt(email, progress, attempt);
  }

  private async record(lease: EmailLease, outcome: Outcome<Progress>): Promise<void> {
    const recorded = await lease.record(outcome);
    const { id: emailId, attempt } = lease;
    log[outcome.state === 'unknown' ? 'warn' : 'info'](
      { emailId, attempt, state: outcome.state, recorded },
      'email',
    );
  }
}
