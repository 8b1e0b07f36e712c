import { LRUCache } from 'lru-cache';
import { CircuitBreaker } from '#handover';

const MAX_PROBE_GAP_MS = 10_000;
/** A hold that no email has tested for this long says nothing about the present. */
const STALE_MS = 15 * 60_000;

export interface Sender {
  accountId: string;
  /** The account and the address that it sends from. */
  key: string;
}

export class Hold {
  readonly since = performance.now();
  /** One for each rank, so that a refused newsletter cannot use up a sign-in code's turn to try. */
  private readonly probes = new Map<number, CircuitBreaker>();

  constructor(
    readonly sender: Sender,
    public reason: string,
    /** The relay said that it minds only this sender, or has taken others' mail since. */
    public isSendersOwn: boolean,
  ) {}

  waitLeftMs(rank: number): number {
    return this.probes.get(rank)?.waitLeftMs ?? 0;
  }

  /** Starts the wait before the next email of this rank may try. */
  noteTried(rank: number): void {
    const probe = this.probes.get(rank) ?? new CircuitBreaker(MAX_PROBE_GAP_MS);
    this.probes.set(rank, probe);
    probe.trip(this.reason);
  }
}

/**
 * The senders whose mail one relay is refusing. A refusal holds only the sender that met it, even when
 * it blames the whole relay: each other sender finds out for itself, so none can stop another's mail.
 */
export class Holds {
  private readonly bySender = new LRUCache<string, Hold>({ max: 10_000, ttl: STALE_MS });

  get all(): Hold[] {
    return [...this.bySender.values()];
  }

  of({ key }: Sender): Hold | undefined {
    return this.bySender.size > 0 ? this.bySender.get(key) : undefined;
  }

  place(sender: Sender, rank: number, reason: string, isSendersOwn: boolean): void {
    const hold = this.of(sender) ?? new Hold(sender, reason, isSendersOwn);
    hold.reason = reason;
    hold.noteTried(rank);
    this.bySender.set(sender.key, hold);
  }

  lift({ key }: Sender): void {
    this.bySender.delete(key);
  }
}
