import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Database } from '#platform/database';
import { log } from '#platform/logging';
import { groupBy } from '#platform/units';
import type { Jobs } from '../jobs.js';
import { claimExpired, claimLapsedMarked, claimOldestDue } from '../sql/claim.js';
import {
  ACCOUNTS_PER_PAGE,
  findWaitingLanes,
  LANES_PER_ACCOUNT,
  type WaitingAccount,
} from '../sql/find-waiting-lanes.js';
import { requeueLapsedUnmarked } from '../sql/requeue-lapsed-unmarked.js';
import type { Dispatcher, Step } from './dispatcher.js';
import type { HeldLease } from './held-lease.js';
import type { Share } from './held-rows.js';

/** A pass costs more with each account in it, and every row that ends asks for another. */
const REST_MS_PER_ACCOUNT = 0.25;

/**
 * Finds work from Postgres alone: retries, scheduled messages, whatever Redis lost, and the lane whose
 * job is stuck behind another's backlog. It hands over directly, so it needs nothing from Redis.
 */
export class Recovery {
  private afterAccount?: string;
  /** Only for accounts whose lanes did not all get a turn in one pass. */
  private readonly afterLane = new LRUCache<string, string>({ max: ACCOUNTS_PER_PAGE });
  /** By account, the lanes in which the last pass found overdue rows. They may have more. */
  overdue = new Map<string, string[]>();

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly jobs: Jobs,
  ) {}

  /** True when there are accounts that this pass did not reach. */
  async takeOverdue(): Promise<boolean> {
    const { channel, heldRows } = this.dispatcher;
    const page = await findWaitingLanes(this.db, channel.spec.name, {
      afterAccount: this.afterAccount,
      afterLane: Object.fromEntries(this.afterLane.entries()),
    });
    this.overdue = new Map();
    for (const { accountId, lanes } of page) {
      const overdue = lanes.filter(({ overdue }) => overdue).map(({ lane }) => lane);
      if (overdue.length > 0 && !channel.isResting?.(accountId))
        this.overdue.set(accountId, overdue);
    }
    const shares = heldRows.share(this.overdue);
    const hasMoreAccounts = this.moveCursors(page, shares);
    if (shares.length > 0) {
      void this.handOver(await this.dispatcher.claim((by) => claimOldestDue(this.db, by, shares)));
    }
    const restMs = page.length * REST_MS_PER_ACCOUNT;
    if (restMs >= 1) await sleep(restMs);
    return hasMoreAccounts;
  }

  async takeLapsed(): Promise<void> {
    const { channel, heldRows } = this.dispatcher;
    const requeued = await requeueLapsedUnmarked(this.db, channel.spec.name);
    if (requeued > 0) log.warn({ channel: channel.spec.name, requeued }, 'took back lapsed leases');
    for (const statement of [claimLapsedMarked, claimExpired]) {
      // The last of the spare room is for accounts that hold nothing.
      const room = Math.min(channel.capacity.total, Math.floor(heldRows.spare / 2));
      if (room > 0)
        void this.handOver(await this.dispatcher.claim((by) => statement(this.db, by, room)));
    }
  }

  /** Never rejects. Each account's rows are prepared apart, so that none waits for another's to load. */
  async handOver(leases: HeldLease[], step?: Step): Promise<void> {
    const runs = [...groupBy(leases, ({ accountId }) => accountId).values()].map(
      async (ofAccount) => {
        await this.dispatcher.handOver(ofAccount, step);
        for (const [lane, ofLane] of groupBy(ofAccount, (lease) => lease.lane)) {
          await this.report(lane, ofLane).catch((err: unknown) =>
            log.warn({ err }, 'could not report on recovered work'),
          );
        }
      },
    );
    await Promise.all(runs);
  }

  /** When room ran out, the next pass starts with the first that got none, so each gets its turn. */
  private moveCursors(page: WaitingAccount[], shares: Share[]): boolean {
    const { heldRows } = this.dispatcher;
    const served = new Set(shares.map(({ lane }) => lane));
    for (const { accountId, lanes } of page) {
      const leftOut = lanes.findIndex(
        ({ lane, overdue }) =>
          overdue && !served.has(lane) && heldRows.ofLane({ accountId, lane }) === 0,
      );
      if (leftOut === 0) continue;
      this.afterLane.set(accountId, lanes[lastDone(leftOut, LANES_PER_ACCOUNT)]?.lane);
    }

    const servedAccounts = new Set(shares.map(({ accountId }) => accountId));
    const leftOut = page.findIndex(
      ({ accountId: id }) =>
        this.overdue.has(id) && !servedAccounts.has(id) && heldRows.ofAccount(id) === 0,
    );
    if (leftOut !== 0) this.afterAccount = page[lastDone(leftOut, ACCOUNTS_PER_PAGE)]?.accountId;
    return leftOut === -1 && page.length === ACCOUNTS_PER_PAGE;
  }

  /** A fault gets a job after the fact, which fails with the reason, so that Bull Board shows it. */
  private async report(lane: string, leases: HeldLease[]): Promise<void> {
    const { channel } = this.dispatcher;
    const ids = leases.filter(({ outcome }) => outcome).map(({ id }) => id);
    const { faults } = await this.dispatcher.reporter.reportOn(ids, leases);
    const { accountId } = leases[0] as HeldLease;
    if (faults.length > 0) this.jobs.enqueue(channel.spec, { accountId, lane }, ids);
  }
}

/** Where in a page the cursor goes. A page that is short has nothing there, so the round starts again. */
const lastDone = (leftOut: number, pageSize: number) => (leftOut === -1 ? pageSize : leftOut) - 1;
