import { LRUCache } from 'lru-cache';
import type { Sender } from './holds.js';
import { pause, type Pacer } from './pacer.js';
import type { Attempt, Relay } from './relay.js';

const IN_A_ROW = 10;
const GAP_MS = 2000;

/**
 * The accounts whose mail a relay keeps refusing. Such mail wears out connections or makes the relay hang
 * up, and a relay may be slow to open new ones, or allow only so many in a minute.
 */
export class RefusedAccounts implements Pacer {
  readonly isPacing = true;
  private readonly sinceAccepted = new LRUCache<string, { refusals: number; hangUps: number }>({
    max: 1000,
    ttl: 60_000,
  });

  constructor(private readonly relay: Relay) {}

  has({ accountId }: Sender): boolean {
    return (this.sinceAccepted.get(accountId)?.refusals ?? 0) >= IN_A_ROW;
  }

  mustSlowDown(sender: Sender): boolean {
    const { refusals = 0, hangUps = 0 } = this.sinceAccepted.get(sender.accountId) ?? {};
    return (this.relay.isShortOfConnections ? refusals : hangUps) >= IN_A_ROW;
  }

  noteRefused(
    { accountId }: Sender,
    { hasLostConnection = false }: Pick<Attempt, 'hasLostConnection'>,
  ): void {
    const { refusals = 0, hangUps = 0 } = this.sinceAccepted.get(accountId) ?? {};
    this.sinceAccepted.set(accountId, {
      refusals: refusals + 1,
      hangUps: hangUps + Number(hasLostConnection),
    });
  }

  noteAccepted({ accountId }: Sender): void {
    this.sinceAccepted.delete(accountId);
  }

  async waitFor(least: number): Promise<number> {
    await pause(GAP_MS);
    return least;
  }
}
