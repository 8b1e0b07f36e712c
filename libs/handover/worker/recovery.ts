import type { Database } from '#platform/database';
import { log } from '#platform/logging';
import type { Jobs } from '../jobs.js';
import { claimExpired, claimLapsedMarked, claimOldestDue } from '../sql/claim.js';
import { findWaitingLanes } from '../sql/find-waiting-lanes.js';
import { requeueLapsedUnmarked } from '../sql/requeue-lapsed-unmarked.js';
import type { Dispatcher } from './dispatcher.js';
import type { HeldLease } from './held-lease.js';
import { reportOn } from './job-report.js';

const FIRST_LANE = '00000000-0000-0000-0000-000000000000';
const LANES_PER_PASS = 500;

/**
 * Finds work from Postgres alone: retries, scheduled messages, whatever Redis lost, and the lane whose
 * job is stuck behind another's backlog. It hands over directly, so it needs nothing from Redis.
 */
export class Recovery {
  private afterLane = FIRST_LANE;
  /** Lanes in which the last pass found overdue rows. They may have more. */
  readonly overdueLanes = new Set<string>();

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly jobs: Jobs,
  ) {}

  /** True when there are lanes that this pass did not reach. */
  async takeOverdue(): Promise<boolean> {
    const { channel, heldRows } = this.dispatcher;
    const lanes = await findWaitingLanes(
      this.db,
      channel.spec.name,
      this.afterLane,
      LANES_PER_PASS,
    );
    const overdue = lanes.filter(({ overdue }) => overdue).map(({ lane }) => lane);
    const shares = heldRows.share(overdue);

    // When room ran out, the next pass starts where this one stopped, so every lane gets its turn.
    const lastServed = shares.at(-1)?.lane;
    const leftOut = overdue.some(
      (lane) => heldRows.of(lane) === 0 && lane > (lastServed ?? FIRST_LANE),
    );
    const hasMoreLanes = !leftOut && lanes.length === LANES_PER_PASS;
    if (leftOut) this.afterLane = lastServed ?? this.afterLane;
    else this.afterLane = (hasMoreLanes && lanes.at(-1)?.lane) || FIRST_LANE;

    this.overdueLanes.clear();
    for (const lane of overdue) this.overdueLanes.add(lane);
    if (shares.length > 0) {
      this.start(await this.dispatcher.claim((by) => claimOldestDue(this.db, by, shares)));
    }
    return hasMoreLanes && shares.length > 0;
  }

  async takeLapsed(): Promise<void> {
    const { channel, heldRows } = this.dispatcher;
    const requeued = await requeueLapsedUnmarked(this.db, channel.spec.name);
    if (requeued > 0) log.warn({ channel: channel.spec.name, requeued }, 'took back lapsed leases');
    for (const statement of [claimLapsedMarked, claimExpired]) {
      const room = Math.min(channel.capacity.total, 2 * channel.capacity.total - heldRows.total);
      if (room > 0) this.start(await this.dispatcher.claim((by) => statement(this.db, by, room)));
    }
  }

  private start(leases: HeldLease[]): void {
    for (const lane of new Set(leases.map(({ lane }) => lane))) {
      this.handOver(
        lane,
        leases.filter((lease) => lease.lane === lane),
      ).catch((error: unknown) => log.warn({ err: error }, 'could not report on recovered work'));
    }
  }

  /** A fault gets a job after the fact, which fails with the reason, so that Bull Board shows it. */
  private async handOver(lane: string, leases: HeldLease[]): Promise<void> {
    const { channel } = this.dispatcher;
    await this.dispatcher.handOver(leases);
    const ids = leases.filter(({ outcome }) => outcome).map(({ id }) => id);
    const { faults } = await reportOn(this.db, channel, ids, leases);
    if (faults.length > 0) this.jobs.enqueue(channel.spec, lane, ids);
  }
}
