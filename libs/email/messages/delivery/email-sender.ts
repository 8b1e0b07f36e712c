import type { SenderPermission } from '#email/domains';
import type { Attempt, Connection, Refusals, RelayRouter, Routable } from '#email/relays';
import type { Lease, Outcome } from '#handover';
import type { Sql } from '#platform/database';
import { withStatus, type Mark, type Progress } from '../progress.js';
import type { RecipientCounts } from '../reported/recipient-counts.js';
import { newsIn } from './consequences.js';
import { HeadStart } from './head-start.js';
import { OutgoingBuilder, type Built } from './outgoing-builder.js';
import { readAttempt, readRefusals, shortened, type Doubt } from './read-attempt.js';
import { RefusalJudge } from './refusal-judge.js';
import type { RefusalLog } from './refusal-log.js';
import type { RelayUpkeep } from './relay-upkeep.js';
import type { ReturnRoute } from './return-route.js';
import type { LoadedEmail } from './sql/load-emails.js';
import { settleTestAddresses } from './test-addresses.js';
import {
  afterAttempt,
  afterSilence,
  giveUp,
  nextRecipients,
  takenKind,
  whileBlocked,
  withResults,
} from './verdict.js';

const MINUTE_MS = 60_000;
const RANKS = { high: 0, normal: 1, bulk: 2 };
/** Each is under 1 MB. Signing this many keeps the cores busy while connections wait for their marks. */
const SIGNED_AHEAD = 32;

export type EmailLease = Lease<Progress, Mark>;

/** A screened email, ready for a relay. */
export interface Sending {
  lease: EmailLease;
  email: LoadedEmail;
  progress: Progress;
  sign: SenderPermission['sign'];
  record: (outcome: Outcome<Progress>) => Promise<void>;
}

/**
 * Makes one SMTP transaction under one lease. Whatever must follow (the rest of the recipients, another
 * relay, a slower try) is recorded first and claimed anew, so a mark never outlives what it was for.
 */
export class EmailSender {
  private readonly judge: RefusalJudge;
  private readonly builder: OutgoingBuilder;
  private readonly headStart = new HeadStart(SIGNED_AHEAD);

  constructor(
    db: Sql,
    private readonly router: RelayRouter,
    private readonly refusals: RefusalLog,
    private readonly upkeep: RelayUpkeep,
    returnRoute: ReturnRoute,
    private readonly counts: RecipientCounts,
  ) {
    this.judge = new RefusalJudge(db, router, refusals);
    this.builder = new OutgoingBuilder(db, returnRoute);
  }

  async send(sending: Sending): Promise<void> {
    const { lease, email, progress, record } = sending;
    const settled = settleTestAddresses(email, progress);
    if (settled) return record(settled);

    const due = nextRecipients(email, progress);
    const mail: Routable = {
      sender: { accountId: lease.accountId, key: `${lease.accountId} ${email.envelopeFrom}` },
      rank: RANKS[email.priority],
      isNew: lease.attempt === 1,
      to: due,
      bytes: email.bytes,
      isOnlyAccount: email.isOnlyAccount,
      allowed: email.relays,
      unfit: [...(progress.unfitRelays ?? []), ...(progress.refusedBy ?? [])],
      avoid: progress.deferredBy,
      abandoned: () => lease.revoked,
    };
    const { connection, built } = await this.connect(sending, mail);
    if (!connection) return record({ state: 'queued', delayMs: 0, progress });
    if ('reason' in connection)
      return record(whileBlocked(email, progress, connection.reason, connection.delayMs));

    mail.abandoned = () => lease.revoked || connection.isTakenBack();
    const to = due.slice(0, connection.recipients);
    let taken: string[] = [];
    let recorded: Promise<void>;
    try {
      const startedAt = performance.now();
      const build = (is7BitOnly: boolean) =>
        this.builder.build(
          sending,
          connection.relay.config,
          () => mail.abandoned(),
          to,
          is7BitOnly,
        );
      let attempt = await this.transact(sending, mail, connection, to, built ?? build(false));
      // What a relay offers is known only once it is connected, and by then nothing has been sent.
      if (typeof attempt === 'object' && attempt.ending === 'unsupported' && attempt.wants7Bit)
        attempt = await this.transact(sending, mail, connection, to, build(true));
      if (attempt === undefined) recorded = record({ state: 'queued', delayMs: 0, progress });
      else if (typeof attempt === 'string') recorded = record(giveUp(email, progress, attempt));
      else {
        if (attempt.ending === 'accepted' || attempt.ending === 'silent')
          taken = to.filter((address) => !(address in attempt.refused));
        if (attempt.ending === 'accepted')
          this.noteAccepted(lease, mail, connection, startedAt, taken);
        const outcome = await this.outcomeOf(sending, mail, connection, to, attempt);
        if (attempt.ending === 'accepted') {
          // Whatever is to become of the refused recipients, the history must show that some have it.
          outcome.kind = takenKind(email, taken.length);
          outcome.detail ??= shortened(attempt.reply);
        }
        recorded = record(outcome);
        const bounced = withStatus(to, outcome.progress?.results ?? {}, 'bounced');
        this.count(sending, connection, taken.length, bounced.length);
      }
    } finally {
      // The record is queued before the connection is passed on, so the next mark can share its commit.
      connection.release(taken.length);
    }
    await recorded;
  }

  /** A small email is signed while it waits, for the relay and recipients that it is likely to get. */
  private async connect(sending: Sending, mail: Routable) {
    const relay = sending.sign && sending.email.content && this.router.choose(mail);
    const connecting = this.router.connect(mail);
    if (!relay) return { connection: await connecting };
    const { turn: connection, working } = await this.headStart.during(connecting, () =>
      this.builder.build(sending, relay.config, () => mail.abandoned(), mail.to),
    );
    const isAsGuessed =
      connection &&
      'relay' in connection &&
      connection.relay === relay &&
      connection.recipients === mail.to.length;
    return { connection, built: isAsGuessed ? working : undefined };
  }

  /** What `building` gives in place of a message is passed on. */
  private async transact(
    { lease, progress }: Sending,
    mail: Routable,
    connection: Connection,
    to: string[],
    building: Promise<Built>,
  ) {
    const { relay } = connection;
    const built = await building;
    if (typeof built !== 'object') return built;
    const attempt = await relay.relay.send({
      needsFreeConnection: true,
      isLikelyRefused: !mail.isOnlyAccount && relay.refusedAccounts.has(mail.sender),
      message: built.message,
      needsUtf8: built.needsUtf8,
      is8Bit: built.is8Bit,
      has7BitForm: built.has7BitForm,
      signature: built.signature,
      envelopeId: built.envelopeId,
      from: built.from,
      to,
      abandoned: () => mail.abandoned(),
      // With nowhere else to go, later attempts wait up to the five minutes that RFC 5321 allows.
      maxSilenceMs: () =>
        relay.isFrozen && this.router.hasAlternative(mail, relay)
          ? relay.frozenAfterMs
          : Math.min(lease.attempt, 5) * MINUTE_MS,
      beforeDot: async (recipients: string[], refused: Refusals) => {
        await connection.beforeMark();
        const marked = withResults(progress, readRefusals(to, refused).results);
        const unreported = Object.keys(newsIn(marked.results, lease.progress));
        return lease.mark(
          { relay: relay.name, recipients },
          unreported.length > 0 ? { ...marked, unreported } : marked,
        );
      },
    });
    return Object.assign(attempt, { from: built.from });
  }

  private count({ lease, email }: Sending, { relay }: Connection, taken: number, bounced: number) {
    this.counts.add(lease.accountId, relay.name, email.date, 'tried', taken + bounced);
    this.counts.add(lease.accountId, relay.name, email.date, 'bounced', bounced);
  }

  private noteAccepted(
    lease: EmailLease,
    { sender }: Routable,
    { relay }: Connection,
    startedAt: number,
    taken: string[],
  ) {
    this.refusals.noteAccepted(relay.name, sender.key, startedAt);
    const endedHold = relay.noteAccepted(sender, startedAt, taken);
    if (endedHold || lease.wasBlocked) this.upkeep.wake(sender.accountId);
  }

  private async outcomeOf(
    { lease, email, progress }: Sending,
    mail: Routable,
    { relay }: Connection,
    to: string[],
    attempt: Attempt & { from: string },
  ): Promise<Outcome<Progress>> {
    const reading = readAttempt(to, relay.name, attempt, progress.round);
    const reply = shortened(attempt.reply);

    const rule = (doubt: Doubt) =>
      this.judge.rule({
        email,
        from: attempt.from,
        mail,
        relay,
        doubt,
        throttlings: progress.throttlings ?? 0,
        mayHaveGone: attempt.ending === 'silent',
      });
    if (attempt.ending === 'stalled') relay.shun();
    switch (attempt.ending) {
      case 'withheld':
        return { state: 'queued', delayMs: 0, progress: withResults(progress, reading.results) };
      case 'unsupported': {
        if (!this.router.hasUnasked(mail, relay))
          return afterAttempt(email, progress, to, reading, reply);
        const unfitRelays = [...(progress.unfitRelays ?? []), relay.name];
        return {
          state: 'queued',
          delayMs: 0,
          detail: reply,
          progress: { ...progress, unfitRelays },
        };
      }
      case 'unreachable': {
        const detail = relay.notTakingMail(reply);
        return this.router.hasAlternative(mail, relay)
          ? { state: 'queued', delayMs: 0, kind: 'peer_unavailable', detail, progress }
          : whileBlocked(email, progress, detail, 1000);
      }
      case 'silent': {
        // A relay that drops every answer would otherwise turn the whole queue into unknowns.
        await rule({ blame: 'unclear', reply, results: {} });
        const recipients = to.filter((address) => !(address in attempt.refused));
        const why = `The relay had the whole message and gave no answer: ${reply}`;
        return afterSilence(
          email,
          withResults(progress, reading.results),
          { relay: relay.name, recipients, attempt: lease.attempt },
          why,
        );
      }
      default: {
        const { doubt } = reading;
        const ruling = doubt && (await rule(doubt));
        // Throttling has a pace of its own.
        if (attempt.ending !== 'accepted' && ruling?.kind !== 'slower')
          relay.refusedAccounts.noteRefused(mail.sender, attempt);
        const deferredBy = ruling?.kind === 'deferred' ? relay.name : undefined;
        const before = deferredBy === progress.deferredBy ? progress : { ...progress, deferredBy };
        return afterAttempt(email, before, to, reading, reply, ruling);
      }
    }
  }
}
