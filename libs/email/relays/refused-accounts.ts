import { LRUCache } from 'lru-cache';
import type { Sender } from './holds.js';
import { MAX_REFUSALS_IN_A_ROW } from './open-sessions.js';
import { pause, type Pacer } from './pacer.js';
import type { Relay } from './relay.js';

const GAP_MS = 2000;

/**
 * Slows the accounts whose mail a relay keeps refusing, while it allows no new connections. A dead
 * list would otherwise make it hang up on those that are left, which everyone's mail needs.
 */
export class RefusedAccounts implements Pacer {
  private readonly inARow = new LRUCache<string, number>({ max: 1000, ttl: 60_000 });

  constructor(private readonly relay: Relay) {}

  get isPacing(): boolean {
    return this.relay.isShortOfConnections ?? false;
  }

  appliesTo({ accountId }: Sender): boolean {
    return this.isPacing && (this.inARow.get(accountId) ?? 0) >= MAX_REFUSALS_IN_A_ROW;
  }

  noteRefused({ accountId }: Sender): void {
    this.inARow.set(accountId, (this.inARow.get(accountId) ?? 0) + 1);
  }

  noteAccepted({ accountId }: Sender): void {
    this.inARow.delete(accountId);
  }

  async waitFor(least: number): Promise<number> {
    await pause(GAP_MS);
    return least;
  }
}
