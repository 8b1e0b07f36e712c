import { LRUCache } from 'lru-cache';
import { CircuitBreaker, type PeerHealth } from '#handover';

export const MAX_DELAY_MS = 30_000;
/** Short, as the fault may be one account's own, such as a batch that is too large for the printer. */
const MAX_DELAY_OF_ALL_MS = 2000;

/** Backs off from a carrier that does not take batches: for long only with the accounts that have met that. */
export class BackOff {
  private readonly ofAll = new CircuitBreaker(MAX_DELAY_OF_ALL_MS);
  private readonly byAccount = new LRUCache<string, CircuitBreaker>({
    max: 1000,
    memoMethod: () => new CircuitBreaker(MAX_DELAY_MS),
  });

  get isStopped(): boolean {
    return this.ofAll.isWaiting;
  }

  /** The wait being over does not show that the carrier is back. Only taking a batch does. */
  get health(): Pick<PeerHealth, 'trouble' | 'notice'> {
    const { reason } = this.ofAll;
    const isWaiting = [...this.byAccount.values()].some(({ isWaiting }) => isWaiting);
    return isWaiting && reason
      ? { trouble: reason }
      : { notice: reason && `The last try failed: ${reason}` };
  }

  isResting(accountId: string): boolean {
    return this.byAccount.peek(accountId)?.isWaiting ?? false;
  }

  /** Gives the time for which the account waits. */
  noteFailure(accountId: string, reason: string): number {
    this.ofAll.trip(reason);
    return this.byAccount.memo(accountId).trip(reason);
  }

  noteTaken(accountId: string): void {
    this.ofAll.reset();
    this.byAccount.delete(accountId);
  }
}
