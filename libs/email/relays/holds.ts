import { LRUCache } from 'lru-cache';
import { CircuitBreaker } from '#handover';

/** A hold that no email has tested for this long says nothing about the present. */
const STALE_MS = 15 * 60_000;
/** After one refused probe, so that an account with thousands of senders does not flood the relay. */
const ACCOUNT_GAP_MS = 500;

/** By why the sender is held: the longest gap between probes, and how many new emails try regardless. */
const PROBING = {
  /** The relay said or showed that it minds the sender, or all mail. */
  known: { maxGapMs: 10_000, freeTries: 0 },
  /** Several emails met the same unknown words. They may be a run of bad ones, with good ones behind. */
  inferred: { maxGapMs: 10_000, freeTries: 100 },
  /** The relay takes messages and does not answer, so each probe may leave an unknown. */
  unanswered: { maxGapMs: 300_000, freeTries: 0 },
};

export type HoldCause = keyof typeof PROBING;

export interface Sender {
  accountId: string;
  /** The account and the address that it sends from. */
  key: string;
}

/** An email that could test a hold. */
export interface Prober {
  sender: Sender;
  /** Within an account, the lowest goes first. */
  rank: number;
  /** It has not been tried or put off before. */
  isNew: boolean;
}

const classOf = ({ rank, isNew }: Prober) => `${rank} ${String(isNew)}`;

export class Hold {
  readonly since = performance.now();
  /** The relay said that it minds only this sender, or has taken others' mail since. */
  isSendersOwn = false;
  private freeTries: number;
  /** One for each class, so that refused newsletters cannot use up a new sign-in code's turn to try. */
  private readonly probes = new Map<string, CircuitBreaker>();

  constructor(
    readonly sender: Sender,
    public reason: string,
    private readonly cause: HoldCause,
  ) {
    this.freeTries = PROBING[cause].freeTries;
  }

  waitLeftMs(prober: Prober): number {
    if (prober.isNew && this.freeTries > 0) return 0;
    return this.probes.get(classOf(prober))?.waitLeftMs ?? 0;
  }

  noteTrying(prober: Prober): void {
    if (prober.isNew) this.freeTries--;
    this.startWait(prober);
  }

  startWait(prober: Prober): void {
    const probe =
      this.probes.get(classOf(prober)) ?? new CircuitBreaker(PROBING[this.cause].maxGapMs);
    this.probes.set(classOf(prober), probe);
    probe.trip(this.reason);
  }
}

/**
 * The senders whose mail one relay is refusing. A refusal holds only the sender that met it, even when
 * it blames the whole relay: each other sender finds out for itself, so none can stop another's mail.
 */
export class Holds {
  private readonly bySender = new LRUCache<string, Hold>({ max: 10_000, ttl: STALE_MS });
  private readonly justRefused = new LRUCache<string, true>({ max: 10_000, ttl: ACCOUNT_GAP_MS });

  get all(): Hold[] {
    return [...this.bySender.values()];
  }

  of({ key }: Sender): Hold | undefined {
    return this.bySender.size > 0 ? this.bySender.get(key) : undefined;
  }

  /** 0 when the email may try the relay now. */
  waitLeftMs(prober: Prober): number {
    const hold = this.of(prober.sender);
    if (!hold) return 0;
    const accountsMs = prober.isNew ? 0 : this.justRefused.getRemainingTTL(prober.sender.accountId);
    return Math.max(hold.waitLeftMs(prober), accountsMs, 0);
  }

  place(prober: Prober, reason: string, cause: HoldCause): Hold {
    const { sender } = prober;
    const hold = this.of(sender) ?? new Hold(sender, reason, cause);
    hold.reason = reason;
    hold.startWait(prober);
    this.bySender.set(sender.key, hold);
    this.justRefused.set(sender.accountId, true);
    return hold;
  }

  lift({ key }: Sender): void {
    this.bySender.delete(key);
  }
}
