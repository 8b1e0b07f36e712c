import { setTimeout as sleep } from 'node:timers/promises';
import { NIL } from 'uuid';
import { FairSemaphore } from '#platform/concurrency';
import type { Database } from '#platform/database';
import { log } from '#platform/logging';
import type { Tallies } from '#platform/tallies';
import { claimSuspects } from '../sql/claim.js';
import { clearLapses, findNextSuspects, type SuspectGroup } from '../sql/suspects.js';
import { SUSPECT_AT_LAPSES } from '../sql/waiting.js';
import type { Dispatcher } from './dispatcher.js';
import type { HeldLease } from './held-lease.js';
import type { Recovery } from './recovery.js';

const ALONE_AT_LAPSES = SUSPECT_AT_LAPSES + 1;
const CRASHES_ALONE = 3;
const SET_ASIDE_AT_LAPSES = ALONE_AT_LAPSES + CRASHES_ALONE;
const SET_ASIDE = `Set aside: its worker stopped ${CRASHES_ALONE} times while working on it alone. It was not sent`;

const GROUP_SIZE = 10;
/** Suspects that are waiting for their peer must not keep the next ones from their turn. */
const GROUP_WAIT_MS = 1000;
/** Before and after a lone suspect starts. Nothing else is claimed meanwhile, so both are short. */
const SETTLE_MS = 400;
const QUIET_MS = 600;
/** A worker that lives this long is not dying of the suspect: after a rehearsal, and without one. */
const PROOF_MS = { rehearsed: 1000, unrehearsed: 60_000 };

/** Shared by all channels, since a crash takes them all. */
const loneTurn = new FairSemaphore(1);

const waitAtMost = (ms: number, work: Promise<unknown>) =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

/**
 * Tells a row that kills its worker from those that were only held beside it. Rows whose leases keep
 * running out go a few at a time, then one at a time. A row is cleared as soon as a worker outlives it,
 * so only one that is there alone at several crashes in a row is set aside.
 */
export class Suspects {
  private afterAccount: string = NIL;
  /** A worker that keeps dying soon after it starts, or at a fixed age, must not blame a row for that. */
  private readonly trustedAt: number;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly recovery: Recovery,
    private readonly tallies: Tallies,
  ) {
    this.trustedAt = performance.now() + dispatcher.leaseMs * (0.5 + Math.random());
  }

  /** One account's turn. True when the next may follow at once. */
  async runOnce(): Promise<boolean> {
    const { channel, heldRows } = this.dispatcher;
    const group = await findNextSuspects(this.db, channel.spec.name, this.afterAccount);
    if (!group || heldRows.spare === 0) return false;
    this.afterAccount = group.accountId;
    if (group.lapses >= SET_ASIDE_AT_LAPSES) return this.setAside(group);
    if (group.lapses < ALONE_AT_LAPSES) return this.runTogether(group);
    if (performance.now() > this.trustedAt)
      await loneTurn.take(channel.spec.name, () => this.runAlone(group));
    return false;
  }

  private async runTogether(group: SuspectGroup): Promise<boolean> {
    const size = Math.min(GROUP_SIZE, this.dispatcher.channel.capacity.perLane);
    const leases = await this.dispatcher.claim((by) => claimSuspects(this.db, by, group, size));
    await waitAtMost(GROUP_WAIT_MS, this.recovery.handOver(leases));
    return leases.length > 0;
  }

  private async runAlone(group: SuspectGroup): Promise<void> {
    const { dispatcher, db } = this;
    const resumeClaims = await dispatcher.suspendClaims(SETTLE_MS);
    const timer = setTimeout(resumeClaims, QUIET_MS);
    try {
      const [lease] = await dispatcher.claimAtOnce((by) => claimSuspects(db, by, group, 1));
      if (!lease) return;
      // An error is no crash, and the hand-over itself will meet it and record it.
      await dispatcher.channel.rehearse?.(lease).catch(() => undefined);
      const proofMs = dispatcher.channel.rehearse ? PROOF_MS.rehearsed : PROOF_MS.unrehearsed;
      await waitAtMost(proofMs, this.recovery.handOver([lease]));
      if (!lease.outcome) await clearLapses(db, lease.id);
    } finally {
      clearTimeout(timer);
      resumeClaims();
    }
  }

  private async setAside(group: SuspectGroup): Promise<boolean> {
    const { dispatcher, db } = this;
    const { channel } = dispatcher;
    const leases = await dispatcher.claim((by) => claimSuspects(db, by, group, 1));
    const fail = (lease: HeldLease) =>
      channel.setAside?.(lease, SET_ASIDE) ?? lease.record({ state: 'failed', detail: SET_ASIDE });
    await this.recovery.handOver(leases, fail);
    for (const { id } of leases.filter(({ outcome }) => outcome?.state === 'failed')) {
      log.error({ channel: channel.spec.name, id }, 'set aside a message that kills its worker');
      this.tallies.add(`${channel.spec.name}.set_aside`);
    }
    return leases.length > 0;
  }
}
