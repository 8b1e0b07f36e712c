import {
  isPermanent,
  wordingOf,
  type ManagedRelay,
  type RelayRouter,
  type Routable,
} from '#email/relays';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import type { Doubt } from './read-attempt.js';
import { STREAK_LENGTH, type RefusalLog } from './refusal-log.js';
import type { LoadedEmail } from './sql/load-emails.js';
import { excuseStreak, type Refusal } from './sql/refusals.js';
import type { Ruling } from './verdict.js';

/** A refused email comes back after those that have not been tried, which may fare better. */
const LET_OTHERS_TRY_MS = 1000;
const NO_EVIDENCE_DELAY_MS = 5000;
/** An email that is throttled more often may be the cause, and must not go on slowing the rest. */
const MAX_THROTTLINGS = 3;

export interface Case {
  email: LoadedEmail;
  mail: Routable;
  relay: ManagedRelay;
  doubt: Doubt;
  /** How often this email has made the worker slow down. */
  throttlings: number;
}

/** Decides whether a refusal is the email's own fault, from its words and from what other emails met. */
export class RefusalJudge {
  constructor(
    private readonly db: Sql,
    private readonly router: RelayRouter,
    private readonly refusals: RefusalLog,
  ) {}

  /** Never rejects: the email is known not to have gone, and an error would make it `unknown`. */
  async rule(of: Case): Promise<Ruling> {
    try {
      return await this.weigh(of);
    } catch (err) {
      log.warn({ err, emailId: of.email.id }, 'could not judge a refusal');
      return { kind: 'blocked', delayMs: NO_EVIDENCE_DELAY_MS };
    }
  }

  private async weigh(of: Case): Promise<Ruling> {
    const { mail, relay, doubt } = of;
    const { blame, step, reply } = doubt;
    const slowDown = () =>
      of.throttlings < MAX_THROTTLINGS &&
      relay.slowDown(mail.sender, Object.keys(doubt.results).length, reply);
    if ((blame === 'rate' || relay.hasThrottledWith(reply)) && slowDown())
      return { kind: 'slower' };

    const refusal = refusalOf(of);
    const streak = await this.refusals.noteRefused(refusal);
    const isLong = streak.all >= STREAK_LENGTH;
    if (blame !== 'unclear' && blame !== 'content') {
      // Whatever it says, a refusal that comes back while the sender's other mail goes is this email's.
      return streak.isRepeat && !isLong ? { kind: 'deferred' } : this.holdSender(of);
    }
    if (!isPermanent(reply)) {
      if (!isLong) return { kind: 'deferred' };
      const mayBeThrottling = step !== undefined && reply.startsWith('4');
      return mayBeThrottling && slowDown() ? { kind: 'slower' } : this.holdSender(of);
    }
    // Repeats do not count here, or a few bad messages would excuse each other for ever.
    if (streak.fresh < STREAK_LENGTH) return { kind: 'suspense' };
    if (step === 'rcpt' && (await this.takesPostmaster(of))) return { kind: 'own' };
    await excuseStreak(this.db, refusal);
    return this.holdSender(of);
  }

  private holdSender({ mail, relay, doubt }: Case): Ruling {
    relay.hold(mail.sender, mail.rank, doubt.reply, doubt.blame === 'sender');
    if (this.router.hasAlternative(mail, relay)) {
      return { kind: 'elsewhere', detail: relay.notTakingMail(doubt.reply) };
    }
    return { kind: 'blocked', delayMs: this.router.block(mail, LET_OTHERS_TRY_MS).delayMs };
  }

  /**
   * Tells a run of dead mailboxes from a relay that refuses everyone. Every domain has a postmaster
   * (RFC 5321, 4.5.1), so if the relay takes that address just after refusing the recipient again, the
   * fault is the recipient's. The transaction is dropped before its dot, so nothing is sent.
   */
  private async takesPostmaster({ email, mail, relay, doubt }: Case): Promise<boolean> {
    const [recipient = ''] = Object.keys(doubt.results);
    const postmaster = `postmaster${recipient.slice(recipient.lastIndexOf('@'))}`;
    const startedAt = performance.now();
    const answer = { isTaken: false };
    await relay.relay.send({
      from: email.envelopeFrom,
      to: [recipient, postmaster],
      message: Buffer.alloc(0),
      needsUtf8: false,
      abandoned: () => mail.abandoned(),
      maxSilenceMs: () => relay.frozenAfterMs,
      beforeDot: (accepted) => {
        answer.isTaken = accepted.length === 1 && accepted[0] === postmaster;
        return Promise.reject(new Error('Only the envelope was asked about'));
      },
    });
    if (answer.isTaken) this.refusals.noteAccepted(relay.name, mail.sender.key, startedAt);
    return answer.isTaken;
  }
}

function refusalOf({ email, mail, relay, doubt }: Case): Refusal {
  const { blame, step, reply, results } = doubt;
  // Emails are related when what the relay had just seen of them, or says that it minds, is the same.
  const seen = step === 'rcpt' ? Object.keys(results).join().toLowerCase() : undefined;
  return {
    emailId: email.id,
    relay: relay.name,
    sender: mail.sender.key,
    wording: step ? wordingOf(reply) : 'no reply',
    likeness: seen ?? (blame === 'content' ? email.subject : email.id),
  };
}
