import {
  isPermanent,
  wordingOf,
  type HoldCause,
  type ManagedRelay,
  type RelayRouter,
  type Routable,
} from '#email/relays';
import { saysNoSuchMailbox } from '#email/reports';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import { findWhoIsRefused } from './control-recipients.js';
import type { Doubt } from './read-attempt.js';
import { STREAK_LENGTH, type RefusalLog } from './refusal-log.js';
import type { LoadedEmail } from './sql/load-emails.js';
import { excuseStreak, type Refusal } from './sql/refusals.js';
import type { Ruling } from './verdict.js';

/** A refused email comes back after those that have not been tried, which may fare better. */
const LET_OTHERS_TRY_MS = 1000;
const NO_EVIDENCE_DELAY_MS = 5000;
/** An email that is throttled more often may be the cause, and must not go on slowing the rest. */
const MAX_THROTTLINGS = { alone: 3, amongOthers: 20 };

export interface Case {
  email: LoadedEmail;
  /** The envelope sender that the relay was given. */
  from: string;
  mail: Routable;
  relay: ManagedRelay;
  doubt: Doubt;
  /** How often this email has made the worker slow down. */
  throttlings: number;
  /** The dot went out, and no answer came. */
  mayHaveGone: boolean;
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
    const slowsDown = () =>
      of.throttlings <
        MAX_THROTTLINGS[relay.throttling.isOnSeveralAccounts ? 'amongOthers' : 'alone'] &&
      !relay.holds.of(mail.sender) &&
      relay.throttling.slowDown(mail.sender, Object.keys(doubt.results).length, reply);
    if ((blame === 'rate' || relay.throttling.recognizes(reply)) && slowsDown())
      return { kind: 'slower' };

    const refusal = refusalOf(of);
    const streak = await this.refusals.noteRefused(refusal);
    if (blame !== 'unclear' && blame !== 'content') {
      // Whatever it says, a refusal that comes back while the sender's other mail goes is this email's.
      const isOwn = streak.isRepeat && streak.all < STREAK_LENGTH;
      return isOwn ? { kind: 'deferred' } : this.holdSender(of, 'known');
    }

    // For a 5xx repeats do not count, or a few bad messages would excuse each other for ever.
    const isFinal = isPermanent(reply);
    if ((isFinal ? streak.fresh : streak.all) < STREAK_LENGTH) {
      return isFinal ? this.ruleOnLoneRefusal(of) : { kind: 'deferred' };
    }

    const startedAt = performance.now();
    const refuses = step === 'rcpt' ? await findWhoIsRefused(of) : 'everyone';
    if (refuses === 'recipient') {
      this.refusals.noteAccepted(relay.name, mail.sender.key, startedAt);
      return { kind: 'own' };
    }
    if (isFinal) await excuseStreak(this.db, refusal);
    if (refuses === 'domain') return { kind: 'deferred' };
    if (step && reply.startsWith('4') && slowsDown()) return { kind: 'slower' };
    return this.holdSender(
      of,
      of.mayHaveGone ? 'unanswered' : step === 'data' ? 'inferred' : 'known',
    );
  }

  private ruleOnLoneRefusal({ mail, relay, doubt }: Case): Ruling {
    // Most relays take any remote address, so asking another about a dead one would only hide the bounce.
    const namesNoCause = doubt.blame === 'unclear' && !saysNoSuchMailbox(doubt.reply);
    return namesNoCause && this.router.hasUnasked(mail, relay)
      ? { kind: 'ask_another', refusedBy: relay.name }
      : { kind: 'suspense' };
  }

  private holdSender({ mail, relay, doubt }: Case, cause: HoldCause): Ruling {
    relay.hold(mail, doubt.reply, cause).isSendersOwn ||= doubt.blame === 'sender';
    if (this.router.hasAlternative(mail, relay)) {
      return { kind: 'elsewhere', detail: relay.notTakingMail(doubt.reply) };
    }
    return { kind: 'blocked', delayMs: this.router.block(mail, LET_OTHERS_TRY_MS).delayMs };
  }
}

const refusalOf = ({ email, mail, relay, doubt }: Case): Refusal => ({
  emailId: email.id,
  relay: relay.name,
  sender: mail.sender.key,
  wording: doubt.step ? wordingOf(doubt.reply) : 'no reply',
  likeness: doubt.blame === 'content' ? email.subject : email.id,
});
