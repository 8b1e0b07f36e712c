import { LRUCache } from 'lru-cache';
import { CircuitBreaker, type PeerHealth } from '#handover';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import { DailyLimit } from './daily-limit.js';
import { FolderRelay } from './folder-relay.js';
import { Holds, type HoldCause, type Prober, type Sender } from './holds.js';
import { RefusedAccounts } from './refused-accounts.js';
import type { RelayConfig } from './relay-config.js';
import { RelayLines, type Turn, type WaitingMail } from './relay-lines.js';
import type { Relay } from './relay.js';
import { withoutAddresses } from './replies.js';
import { SmtpRelay } from './smtp-relay.js';
import { Throttling } from './throttling.js';

/** The right to one transaction. */
export interface Connection extends Omit<Turn, 'release'> {
  relay: ManagedRelay;
  recipients: number;
  /** Call once, with how many recipients the relay may have taken. */
  release(taken: number): void;
}

/** One relay with what this worker knows of it: its pace, its limits and whom it is refusing. */
export class ManagedRelay {
  readonly name: string;
  readonly relay: Relay;

  readonly daily?: DailyLimit;
  readonly holds = new Holds();
  readonly throttling: Throttling;
  readonly refusedAccounts: RefusedAccounts;
  readonly lines: RelayLines;

  /** A recipient that it lately took from each sender, to hold a refused one up against. */
  readonly lastRecipients = new LRUCache<string, string>({ max: 10_000, ttl: 24 * 3_600_000 });

  /** Tripped by a relay that falls silent mid-send, which connecting to it would not show. */
  private readonly silence: CircuitBreaker;
  private shunnedAt = 0;
  private lastTookAt?: number;

  constructor(
    readonly config: RelayConfig,
    db: Sql,
    /** After this much silence the relay counts as frozen. */
    readonly frozenAfterMs: number,
  ) {
    const { name, target, daily } = config;
    this.name = name;
    this.relay = 'folder' in target ? new FolderRelay(target.folder) : new SmtpRelay(name, target);
    this.throttling = new Throttling(db, name);
    this.refusedAccounts = new RefusedAccounts(this.relay);
    this.lines = new RelayLines(this, db);
    this.silence = new CircuitBreaker(10 * frozenAfterMs, frozenAfterMs);
    if (daily !== undefined) this.daily = new DailyLimit(db, name, daily);
  }

  /** Why it can take nobody's mail just now. */
  get outage(): string | undefined {
    if (!this.daily?.isSpent) return this.relay.outage();
    return `its limit of ${this.daily.recipients} recipients in 24 hours is used up`;
  }

  outageFor({ accountId }: Sender): string | undefined {
    if (!this.daily?.isSpentBy(accountId)) return this.outage;
    return `the last tenth of its limit of ${this.daily.recipients} recipients in 24 hours is kept for other accounts`;
  }

  get isFrozen(): boolean {
    return this.relay.silentMs() > this.frozenAfterMs;
  }

  /** Finding out whether it is still silent would cost an email, so other relays come first for now. */
  get isShunned(): boolean {
    return this.silence.isWaiting;
  }

  shun(): void {
    this.shunnedAt = performance.now();
    this.silence.trip('silent');
  }

  /** It stops looking frozen once the sends that it stalled give up, which is no reason to send it more. */
  hasStalledSince(time: number): boolean {
    return this.isFrozen || this.shunnedAt > time;
  }

  /** After a silence, one email finds out, and the rest keep away until it has. */
  noteTrying(): void {
    if (this.silence.reason) this.silence.trip('silent');
  }

  /** Waits for a connection, the pace and the daily limit. Undefined when the email must look elsewhere. */
  async admit(sender: Sender, mail: WaitingMail): Promise<Connection | undefined> {
    const turn = await this.lines.enter(sender, mail);
    if (!turn) return undefined;
    const { isTakenBack, beforeMark } = turn;
    const { recipients, isOnlyAccount } = mail;
    const { daily } = this;
    if (!daily) return { relay: this, recipients, isTakenBack, beforeMark, release: turn.release };

    const allowance = await daily
      .take(recipients, isOnlyAccount ? undefined : sender.accountId)
      .catch((error: unknown) => {
        turn.release();
        throw error;
      });
    const release = (taken: number) => {
      turn.release();
      daily.giveBackUnused(allowance, taken);
    };
    if (allowance.granted > 0)
      return { relay: this, recipients: allowance.granted, isTakenBack, beforeMark, release };
    release(0);
    return undefined;
  }

  notTakingMail(reason: string): string {
    return `The relay ${this.name} is not taking mail: ${reason}`;
  }

  health(): PeerHealth {
    const { name, lastTookAt, config } = this;
    const { rate = Infinity, daily: dailyLimit } = config;
    const pace = Math.min(rate, this.throttling.perSecond);
    const paced = pace < Infinity && { pace, isThrottling: pace < rate };
    return { name, lastTookAt, dailyLimit, ...paced, ...this.refusing() };
  }

  private refusing(): Pick<PeerHealth, 'trouble' | 'notice'> {
    const { name } = this;
    const holds = this.holds.all;
    const refusingAll = holds.find(({ isSendersOwn }) => !isSendersOwn);
    const frozen =
      this.isFrozen && `it has not answered for ${Math.round(this.relay.silentMs() / 1000)} s`;
    const reason = this.outage ?? (frozen || refusingAll?.reason);
    if (reason) return { trouble: this.notTakingMail(reason) };
    const [first] = holds;
    if (!first) return {};
    const senders = holds.length === 1 ? 'one sender' : `${holds.length} senders`;
    return { notice: `The relay ${name} is refusing mail from ${senders}: ${first.reason}` };
  }

  /** True when that ended a hold. A send that began before the hold says nothing about it. */
  noteAccepted(sender: Sender, startedAt: number, recipients: string[]): boolean {
    this.throttling.noteAccepted(sender, startedAt, recipients.length);
    this.refusedAccounts.noteAccepted(sender);
    this.silence.reset();
    this.lastTookAt = Date.now();
    this.lastRecipients.set(sender.key, recipients.at(-1));
    if ((this.holds.of(sender)?.since ?? Infinity) > startedAt) return false;
    this.holds.lift(sender);
    return true;
  }

  hold(prober: Prober, reply: string, cause: HoldCause) {
    if (!this.holds.of(prober.sender)) {
      const fields = {
        relay: this.name,
        accountId: prober.sender.accountId,
        reply: reply.slice(0, 3),
      };
      log.warn(fields, "holding a sender's mail, which the relay refuses");
    }
    if (cause === 'unanswered') this.shun();
    // A reloaded Postfix leaves open connections on its old settings, so the next try needs a new one.
    this.relay.closeRefusedConnections?.();
    // The reason goes to the console, where it must not show whom a message was for.
    return this.holds.place(prober, withoutAddresses(reply), cause);
  }

  close(): void {
    this.lines.close();
    this.relay.close();
  }
}
