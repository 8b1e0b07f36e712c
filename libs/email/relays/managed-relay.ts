import { LRUCache } from 'lru-cache';
import { CircuitBreaker, MarkRefused, type PeerHealth } from '#handover';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import { DailyLimit } from './daily-limit.js';
import { FolderRelay } from './folder-relay.js';
import { Holds, type HoldCause, type Prober, type Sender } from './holds.js';
import { fixedPacer } from './pacer.js';
import type { Place } from './places.js';
import { RefusedAccounts } from './refused-accounts.js';
import type { RelayConfig } from './relay-config.js';
import type { Relay } from './relay.js';
import { withoutAddresses } from './replies.js';
import { SendQueue, type Waiter } from './send-queue.js';
import { SmtpRelay } from './smtp-relay.js';
import { Throttling } from './throttling.js';

// A large email is in memory several times over while it is encoded and sent.
export const LARGE_BYTES = 2 * 1024 * 1024;
const LARGE_AT_ONCE = 2;
const SHARED_PACE_SECONDS = 1 / 4;
/** Less, as a learned pace can be twice too high. */
const SHARED_LEARNED_SECONDS = 1 / 10;

/** The right to one transaction. */
export interface Connection {
  relay: ManagedRelay;
  recipients: number;
  /** True once other mail needs it more. The send must then stop short of its mark. */
  isTakenBack(): boolean;
  /** Await this before the mark. It rejects with `MarkRefused` if the connection is taken back first. */
  beforeMark(): Promise<void>;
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

  /** A recipient that it lately took from each sender, to hold a refused one up against. */
  readonly lastRecipients = new LRUCache<string, string>({ max: 10_000, ttl: 24 * 3_600_000 });

  /** In the order that an email passes those that apply to it. */
  private readonly queues: Record<'refused' | 'large' | 'throttled' | 'connections', SendQueue>;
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
    const { name, target, connections, rate = Infinity, daily } = config;
    this.name = name;
    this.relay = 'folder' in target ? new FolderRelay(target.folder) : new SmtpRelay(name, target);
    this.throttling = new Throttling(db, name);
    this.refusedAccounts = new RefusedAccounts(this.relay);
    this.queues = {
      refused: new SendQueue(() => Infinity, this.refusedAccounts),
      large: new SendQueue(() => LARGE_AT_ONCE),
      throttled: new SendQueue(() => Infinity, this.throttling),
      connections: new SendQueue(
        () => Math.min(connections, this.relay.connectionLimit ?? Infinity),
        rate < Infinity ? fixedPacer(db, name, rate) : undefined,
      ),
    };
    this.silence = new CircuitBreaker(10 * frozenAfterMs, frozenAfterMs);
    if (daily !== undefined) this.daily = new DailyLimit(db, name, daily);
  }

  /** For one transaction. At a pace, other accounts' mail waits for its time both before and after it. */
  maxRecipients(sender: Sender, isOnlyAccount = false): number {
    const { config, throttling } = this;
    const { rate = Infinity, maxRecipients = Infinity } = config;
    const learned = throttling.appliesTo(sender) ? throttling.perSecond : Infinity;
    const most = isOnlyAccount
      ? rate
      : Math.min(rate * SHARED_PACE_SECONDS, learned * SHARED_LEARNED_SECONDS);
    return Math.min(maxRecipients, Math.max(Math.floor(most), 1));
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
  async admit(
    sender: Sender,
    mail: Omit<Waiter, 'accountId'> & { bytes: number; isOnlyAccount?: boolean },
  ): Promise<Connection | undefined> {
    const { queues, throttling, refusedAccounts, daily } = this;
    const { rank, to, recipients, bytes } = mail;
    const entered: [SendQueue, Place][] = [];
    const leave = () => entered.splice(0).forEach(([queue, place]) => queue.release(place));
    const isTakenBack = () => entered.some(([, { state }]) => state === 'taken_back');
    const mustLeave = () => mail.shouldLeave() || isTakenBack();
    const enter = async (queue: SendQueue, shouldLeave = mustLeave) => {
      const { accountId } = sender;
      const place = await queue.enter({ accountId, to, rank, recipients, shouldLeave });
      if (place) entered.push([queue, place]);
      else leave();
      return place !== undefined;
    };
    const beforeMark = async () => {
      for (const [queue, place] of entered) {
        if (!(await queue.beforeMark(place, mustLeave, mail.isOnlyAccount)))
          throw new MarkRefused('The connection was needed for other mail');
      }
    };

    const isRefused = refusedAccounts.appliesTo(sender);
    const hasChanged = () => refusedAccounts.appliesTo(sender) !== isRefused;
    if (isRefused && !(await enter(queues.refused, () => mustLeave() || hasChanged())))
      return undefined;
    if (bytes > LARGE_BYTES && !(await enter(queues.large))) return undefined;
    const isPaced = throttling.appliesTo(sender);
    const mustSplit = () => recipients > 2 * this.maxRecipients(sender, mail.isOnlyAccount);
    if (isPaced && !(await enter(queues.throttled, () => mustLeave() || mustSplit())))
      return undefined;
    // A pace that begins while it waits for a connection applies to it too.
    const mustSlowDown = () =>
      hasChanged() || (throttling.appliesTo(sender) && (!isPaced || throttling.isPausing));
    if (!(await enter(queues.connections, () => mustLeave() || mustSlowDown()))) return undefined;
    if (!daily) return { relay: this, recipients, isTakenBack, beforeMark, release: leave };

    const allowance = await daily
      .take(recipients, mail.isOnlyAccount ? undefined : sender.accountId)
      .catch((error: unknown) => {
        leave();
        throw error;
      });
    const release = (taken: number) => {
      leave();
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
    for (const queue of Object.values(this.queues)) queue.close();
    this.relay.close();
  }
}
