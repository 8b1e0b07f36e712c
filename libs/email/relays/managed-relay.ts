import { LRUCache } from 'lru-cache';
import type { PeerHealth } from '#handover';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import { DailyLimit } from './daily-limit.js';
import { FolderRelay } from './folder-relay.js';
import { Holds, type HoldCause, type Prober, type Sender } from './holds.js';
import { fixedPacer } from './pacer.js';
import type { RelayConfig } from './relay-config.js';
import type { Relay } from './relay.js';
import { withoutAddresses } from './replies.js';
import { SendQueue } from './send-queue.js';
import { SmtpRelay } from './smtp-relay.js';
import { Throttling } from './throttling.js';

/** One relay with what this worker knows of it: its pace, its limits and whom it is refusing. */
export class ManagedRelay {
  readonly name: string;
  readonly relay: Relay;
  readonly queue: SendQueue;
  readonly daily?: DailyLimit;
  readonly holds = new Holds();
  /** The most recipients for one transaction. */
  readonly maxRecipients: number;
  readonly throttling: Throttling;
  /** Where throttled accounts' emails wait for the learned pace, before they join `queue`. */
  readonly throttledQueue: SendQueue;
  /** A recipient that it lately took from each sender, to hold a refused one up against. */
  readonly lastRecipients = new LRUCache<string, string>({ max: 10_000, ttl: 24 * 3_600_000 });

  constructor(
    readonly config: RelayConfig,
    db: Sql,
    /** After this much silence the relay counts as frozen. */
    readonly frozenAfterMs: number,
  ) {
    const { name, target, connections, rate = Infinity, daily, maxRecipients = Infinity } = config;
    this.name = name;
    this.relay = 'folder' in target ? new FolderRelay(target.folder) : new SmtpRelay(name, target);
    this.queue = new SendQueue(connections, fixedPacer(db, name, rate));
    this.throttling = new Throttling(db, name);
    this.throttledQueue = new SendQueue(Infinity, this.throttling);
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
  noteAccepted(sender: Sender, startedAt: number, recipients: string[]): boolean {
    this.throttling.noteAccepted(sender, startedAt, recipients.length);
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
    // A reloaded Postfix leaves open connections on its old settings, so the next try needs a new one.
    this.relay.closeRefusedConnections?.();
    // The reason goes to the console, where it must not show whom a message was for.
    return this.holds.place(prober, withoutAddresses(reply), cause);
  }

  close(): void {
    this.queue.close();
    this.throttledQueue.close();
    this.relay.close();
  }
}
