import type { ManagedRelay, RelayRouter } from '#email/relays';
import { wakeBlocked } from '#handover';
import { Loop } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import { EMAIL_CHANNEL } from '../progress.js';
import type { RefusalLog } from './refusal-log.js';
import type { Reopener } from './reopener.js';
import { deleteOldRefusals, findAcceptedSince } from './sql/refusals.js';

/** Shares what this worker has learned of the relays, and wakes blocked mail when one recovers. */
export class RelayUpkeep {
  /** Accounts whose blocked mail may go now. Null is every account. */
  private readonly toWake = new Set<string | null>([null]);
  private readonly wereOut = new Set<ManagedRelay>();
  private readonly loops = [
    new Loop('Watching the relays', 1000, () => this.runOnce()),
    new Loop('Forgetting old refusals', 60_000, () => deleteOldRefusals(this.db)),
  ] as const;

  constructor(
    private readonly db: Sql,
    private readonly router: RelayRouter,
    private readonly refusals: RefusalLog,
    private readonly reopener: Reopener,
  ) {}

  start(): void {
    for (const loop of this.loops) loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }

  wake(accountId: string): void {
    this.toWake.add(accountId);
    this.loops[0].wake();
  }

  /** True when more is waiting. */
  private async runOnce(): Promise<boolean> {
    await this.refusals.saveAcceptances();
    for (const relay of this.router.relays) await this.noticeRecovery(relay);
    for (const accountId of [...this.toWake]) {
      this.router.forgetBlocked();
      if (!(await wakeBlocked(this.db, EMAIL_CHANNEL.name, accountId)))
        this.toWake.delete(accountId);
    }
    return (await this.reopener.runOnce()) || this.toWake.size > 0;
  }

  private async noticeRecovery(relay: ManagedRelay): Promise<void> {
    await relay.daily?.recheck();
    if (relay.outage !== undefined) this.wereOut.add(relay);
    else if (this.wereOut.delete(relay)) this.toWake.add(null);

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
      this.toWake.add(hold.sender.accountId);
    }
  }
}
