import { LRUCache } from 'lru-cache';
import type { ChannelHealth } from '#handover';

import type { Prober } from './holds.js';
import type { Connection, ManagedRelay } from './managed-relay.js';

const OUTAGE_WAIT_MS = 10_000;
/** Blocked emails come back this far apart, so that a backlog of any size costs little while it waits. */
const BLOCKED_GAP_MS = 20;

export interface Routable extends Prober {
  to: string[];
  bytes: number;
  isOnlyAccount?: boolean;
  /** The account's relays, best first. Null is all of them. */
  allowed: string[] | null;
  /** Relays that cannot or will not carry it. */
  unfit: string[];
  /** A relay that has just put this email off, so that another is worth trying. */
  avoid?: string;
  abandoned(): boolean;
}

export interface Blocked {
  reason: string;
  delayMs: number;
}

/** Chooses the best relay that is taking a sender's mail. Its caller knows that the email has not gone. */
export class RelayRouter {
  private readonly lastBlockedUntil = new LRUCache<string, number>({ max: 10_000 });

  constructor(readonly relays: ManagedRelay[]) {}

  health(): ChannelHealth {
    return {
      stopped: this.relays.every(({ outage }) => outage !== undefined),
      peers: this.relays.map((relay) => relay.health()),
    };
  }

  /** Waits for a connection. Undefined when the email was abandoned meanwhile. */
  async connect(mail: Routable): Promise<Connection | Blocked | undefined> {
    while (!mail.abandoned()) {
      const relay = this.choose(mail);
      if (!relay) return this.block(mail);
      const connection = await this.waitAt(relay, mail);
      if (connection) return connection;
    }
    return undefined;
  }

  /** The relay that `connect` would wait at now, if any is taking the email. */
  choose(mail: Routable): ManagedRelay | undefined {
    const open = this.openTo(mail);
    if (open.length < 2) return open[0];
    const answering = open.filter(({ isFrozen, isShunned }) => !isFrozen && !isShunned);
    return (
      answering.find(({ name }) => name !== mail.avoid) ??
      answering[0] ??
      open.find(({ isFrozen }) => !isFrozen) ??
      open[0]
    );
  }

  hasAlternative(mail: Routable, to: ManagedRelay): boolean {
    return this.openTo(mail).some((relay) => relay !== to && !relay.isFrozen);
  }

  /** Whether another relay, up or not, has yet to turn the email down. */
  hasUnasked(mail: Routable, besides: ManagedRelay): boolean {
    return this.allowedFor(mail).some(
      (relay) => relay !== besides && !mail.unfit.includes(relay.name),
    );
  }

  /** When to come back, for an email that no relay is taking. `leastMs` lets others try first. */
  block(mail: Routable, leastMs = 0): Blocked {
    const waits = this.allowedFor(mail).map((relay) => {
      const outage = relay.outageFor(mail.sender);
      const hold = outage === undefined ? relay.holds.of(mail.sender) : undefined;
      const reason = relay.notTakingMail(outage ?? hold?.reason ?? 'it is busy');
      return {
        reason,
        waitMs: hold ? relay.holds.waitLeftMs({ ...mail, isNew: false }) : OUTAGE_WAIT_MS,
      };
    });
    const [soonest] = waits.sort((a, b) => a.waitMs - b.waitMs);
    const { waitMs, reason } = soonest ?? {
      waitMs: OUTAGE_WAIT_MS,
      reason: `SMTP_URL has none of this account's relays (${mail.allowed?.join(', ') ?? ''})`,
    };
    const line = `${mail.sender.accountId} ${mail.sender.key} ${mail.rank}`;
    const now = performance.now();
    const until = Math.max(now + waitMs, this.lastBlockedUntil.get(line) ?? 0) + BLOCKED_GAP_MS;
    this.lastBlockedUntil.set(line, until);
    return { reason, delayMs: until - now + leastMs };
  }

  /** Frees the places that woken emails had in their lines. A null account is every account. */
  noteWoken(accountId: string | null, count: number): void {
    for (const [line, until] of [...this.lastBlockedUntil.entries()]) {
      if (line.startsWith(accountId ?? ''))
        this.lastBlockedUntil.set(line, until - count * BLOCKED_GAP_MS);
    }
  }

  /** Whether a relay has begun to hold one of the account's senders since then. */
  hasHeldSince(accountId: string | null, time: number): boolean {
    return this.relays.some(({ holds }) =>
      holds.all.some(({ sender, since }) => since > time && sender.accountId === accountId),
    );
  }

  close(): void {
    for (const relay of this.relays) relay.close();
  }

  /** The relays that the email may use and that have not turned it down, whatever their health. */
  private allowedFor({ allowed, unfit }: Routable): ManagedRelay[] {
    const relays =
      allowed?.flatMap((name) => this.relays.filter((relay) => relay.name === name)) ?? this.relays;
    const fit = unfit.length > 0 ? relays.filter(({ name }) => !unfit.includes(name)) : relays;
    // SMTP_URL may have lost the one that was left to try. Asking the others again ends the email.
    return fit.length > 0 ? fit : relays;
  }

  private openTo(mail: Routable): ManagedRelay[] {
    return this.allowedFor(mail).filter(
      (relay) => relay.outageFor(mail.sender) === undefined && relay.holds.waitLeftMs(mail) === 0,
    );
  }

  /** Undefined when the relay stopped being a good choice first. */
  private async waitAt(relay: ManagedRelay, mail: Routable): Promise<Connection | undefined> {
    const { sender, rank, to, bytes, isOnlyAccount } = mail;
    // Under a hold, this email is the one that finds out whether the relay has recovered.
    const probed = relay.holds.of(sender);
    probed?.noteTrying(mail);
    relay.noteTrying();
    const since = performance.now();
    const shouldLeave = () =>
      mail.abandoned() ||
      relay.outageFor(sender) !== undefined ||
      (relay.holds.of(sender) ?? probed) !== probed ||
      (this.relays.length > 1 && relay.hasStalledSince(since) && this.hasAlternative(mail, relay));

    const recipients = Math.min(to.length, relay.lines.maxRecipients(sender, isOnlyAccount));
    return relay.admit(sender, { rank, to, recipients, bytes, isOnlyAccount, shouldLeave });
  }
}
