import type { ManagedRelay, RelayRouter } from '#email/relays';
import { wakeBlocked } from '#handover';
import { Loop } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import { EMAIL_CHANNEL } from '../progress.js';
import type { RefusalLog } from './refusal-log.js';
import type { Reopener } from './reopener.js';
import { deleteOldRefusals, findAcceptedSince } from './sql/refusals.js';

// A quota may have freed only one place. So mail is woken a little at first, and then ever more for as
// long as the relay refuses none: waking all of it would put a whole backlog through the workers each time.
const FIRST_WOKEN = 16;
const MAX_WOKEN = 4096;
const WAKING_GAP_MS = 250;

/** Shares what this worker has learned of the relays, and wakes blocked mail when one recovers. */
export class RelayUpkeep {
  /** By the account whose blocked mail may go now. Null is every account. */
  private readonly wakings = new Map<string | null, { begunAt: number; limit: number }>();
  private readonly wereOut = new Set<ManagedRelay>();
  private readonly loops = [
    new Loop('Watching the relays', 1000, () => this.runOnce()),
    new Loop('Waking blocked mail', WAKING_GAP_MS, () => this.wakeSome()),
    new Loop('Forgetting old refusals', 60_000, () => deleteOldRefusals(this.db)),
  ];

  constructor(
    private readonly db: Sql,
    private readonly router: RelayRouter,
    private readonly refusals: RefusalLog,
    private readonly reopener: Reopener,
  ) {}

  start(): void {
    // The relays or their settings may have changed since mail was blocked.
    this.wake(null);
    for (const loop of this.loops) loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }

  wake(accountId: string | null): void {
    if (this.wakings.has(accountId)) return;
    this.wakings.set(accountId, {
      begunAt: performance.now(),
      limit: accountId ? FIRST_WOKEN : MAX_WOKEN,
    });
  }

  /** True when more is waiting. */
  private async runOnce(): Promise<boolean> {
    await this.refusals.saveAcceptances();
    for (const relay of this.router.relays) await this.noticeRecovery(relay);
    return this.reopener.runOnce();
  }

  private async wakeSome(): Promise<void> {
    for (const [accountId, waking] of [...this.wakings]) {
      const { begunAt, limit } = waking;
      // A hold that was lifted a moment ago may have left records on their way, so those are woken too.
      const begunMsAgo = Math.max(performance.now() - begunAt - WAKING_GAP_MS, 0);
      const woken = this.router.hasHeldSince(accountId, begunAt)
        ? 0
        : await wakeBlocked(this.db, EMAIL_CHANNEL.name, { accountId, begunMsAgo, limit });
      this.router.noteWoken(accountId, woken);
      if (woken < limit) this.wakings.delete(accountId);
      else waking.limit = Math.min(2 * limit, MAX_WOKEN);
    }
  }

  private async noticeRecovery(relay: ManagedRelay): Promise<void> {
    await relay.daily?.recheck();
    if (relay.outage !== undefined) this.wereOut.add(relay);
    else if (this.wereOut.delete(relay)) this.wake(null);

    const holds = relay.holds.all;
    if (holds.length === 0) return;
    const asked = holds.map(({ sender, since }) => ({
      sender: sender.key,
      ageMs: performance.now() - since,
    }));
    const accepted = await findAcceptedSince(this.db, relay.name, asked);
    for (const [index, hold] of holds.entries()) {
      if (accepted[index]?.ofAnyone) hold.isSendersOwn = true;
      if (!accepted[index]?.ofSender) continue;
      relay.holds.lift(hold.sender);
      this.wake(hold.sender.accountId);
    }
  }
}
