import { LRUCache } from 'lru-cache';
import type { PeerHealth } from '#handover';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import { DailyLimit } from './daily-limit.js';
import { FolderRelay } from './folder-relay.js';
import { Holds, type Sender } from './holds.js';
import { Pacer } from './pacer.js';
import type { RelayConfig } from './relay-config.js';
import type { Relay } from './relay.js';
import { withoutAddresses, wordingOf } from './replies.js';
import { SendQueue } from './send-queue.js';
import { SmtpRelay } from './smtp-relay.js';

/** Throttling that lets none of a sender's mail through for this long is not about speed. */
const MAX_THROTTLED_MS = 2500;

/** One relay with what this worker knows of it: its pace, its limits and whom it is refusing. */
export class ManagedRelay {
  readonly name: string;
  readonly relay: Relay;
  readonly queue: SendQueue;
  readonly daily?: DailyLimit;
  readonly holds = new Holds();
  /** The most recipients for one transaction. */
  readonly maxRecipients: number;
  private readonly pacer: Pacer;
  private throttlingWording?: string;
  private readonly throttledSince = new LRUCache<string, number>({ max: 10_000, ttl: 60_000 });

  constructor(
    readonly config: RelayConfig,
    db: Sql,
    /** After this much silence the relay counts as frozen. */
    readonly frozenAfterMs: number,
  ) {
    const { name, target, connections, rate = Infinity, daily, maxRecipients = Infinity } = config;
    this.name = name;
    this.relay = 'folder' in target ? new FolderRelay(target.folder) : new SmtpRelay(name, target);
    this.pacer = new Pacer(db, name, rate);
    this.queue = new SendQueue(connections, this.pacer);
    if (daily !== undefined) this.daily = new DailyLimit(db, name, daily);
    this.maxRecipients = Math.min(maxRecipients, Math.max(Math.floor(rate), 1));
  }

  /** Why it can take nobody's mail just now. */
  get outage(): string | undefined {
    if (!this.daily?.isSpent) return this.relay.outage();
    return `its limit of ${this.daily.recipients} recipients in 24 hours is used up`;
  }

  get isFrozen(): boolean {
    return this.relay.silentMs() > this.frozenAfterMs;
  }

  notTakingMail(reason: string): string {
    return `The relay ${this.name} is not taking mail: ${reason}`;
  }

  health(): PeerHealth {
    const { name } = this;
    const holds = this.holds.all;
    const refusingAll = holds.find(({ isSendersOwn }) => !isSendersOwn);
    const frozen =
      this.isFrozen && `it has not answered for ${Math.round(this.relay.silentMs() / 1000)} s`;
    const reason = this.outage ?? (frozen || refusingAll?.reason);
    if (reason) return { name, trouble: this.notTakingMail(reason) };
    const [first] = holds;
    if (!first) return { name };
    const senders = holds.length === 1 ? 'one sender' : `${holds.length} senders`;
    return { name, notice: `The relay ${name} is refusing mail from ${senders}: ${first.reason}` };
  }

  /** True when that ended a hold. A send that began before the hold says nothing about it. */
  noteAccepted(sender: Sender, startedAt: number, recipients: number): boolean {
    this.pacer.learned.noteAccepted(startedAt, recipients);
    this.throttledSince.delete(sender.key);
    if ((this.holds.of(sender)?.since ?? Infinity) > startedAt) return false;
    this.holds.lift(sender);
    return true;
  }

  /** Whether slowing down is the answer that these words last got. */
  hasThrottledWith(reply: string): boolean {
    return this.throttlingWording === wordingOf(reply);
  }

  /** Slows down. False when that has not helped, so the refusal is about something else. */
  slowDown(sender: Sender, recipients: number, reply: string): boolean {
    if (this.holds.of(sender)) return false;
    const now = performance.now();
    const since = this.throttledSince.get(sender.key) ?? now;
    this.throttledSince.set(sender.key, since);
    const mayHelp = now - since < MAX_THROTTLED_MS;
    this.throttlingWording = mayHelp ? wordingOf(reply) : undefined;
    if (mayHelp) this.pacer.learned.noteThrottled(now, recipients);
    else this.pacer.learned.forget(now);
    return mayHelp;
  }

  hold(sender: Sender, rank: number, reply: string, isSendersOwn: boolean): void {
    // It goes to the log and the console, which must not show whom a message was for.
    const reason = withoutAddresses(reply);
    const fields = { relay: this.name, accountId: sender.accountId, reply: reply.slice(0, 3) };
    if (!this.holds.of(sender))
      log.warn(fields, "holding a sender's mail, which the relay refuses");
    this.holds.place(sender, rank, reason, isSendersOwn);
  }

  close(): void {
    this.queue.close();
    this.relay.close();
  }
}
