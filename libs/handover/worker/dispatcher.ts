import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Grouper } from '#platform/concurrency';
import type { Database } from '#platform/database';
import { messageOf } from '#platform/errors';
import { log } from '#platform/logging';
import { MarkRefused, type Channel } from '../channel.js';
import { claimIfDue, type Claimant, type ClaimedRow } from '../sql/claim.js';
import { renewLeases } from '../sql/renew-leases.js';
import { ChangeWriter } from './change-writer.js';
import { HeldLease, type Holder } from './held-lease.js';
import { HeldRows, type Place } from './held-rows.js';
import { JobReporter } from './job-report.js';

const RELEASE_DELAY_MS = 1000;
const FAULT_DELAY_MS = 5000;
const UNMARKED_REST_MS = 20;
const SETTLE_CHECK_MS = 20;
const OUTAGE_WAIT_WHEN_STOPPING_MS = 20_000;

export type Step = (lease: HeldLease) => Promise<unknown>;
type Statement = (by: Claimant) => Promise<ClaimedRow[]>;

/** Claims one channel's rows under leases, keeps the leases alive, and sees each one ended. */
export class Dispatcher implements Holder {
  /** Marks, and the records that follow them. A peer's connection waits for each of these commits. */
  readonly markedChanges: ChangeWriter;
  /** Records of rows that met no peer. They can come by the hundred, so no mark waits behind them. */
  readonly unmarkedChanges: ChangeWriter;
  readonly heldRows: HeldRows;
  readonly reporter: JobReporter;
  readonly leaseMs: number;
  paused = false;
  onEnded?: (lease: HeldLease) => void;
  private stopping = false;
  private suspension?: Promise<void>;
  private readonly held = new Set<HeldLease>();
  private readonly running = new Set<Promise<unknown>>();
  private readonly claims = new Grouper((jobs: string[][]) => this.claimFor(jobs));

  constructor(
    private readonly db: Database,
    readonly channel: Channel,
    private readonly leaseSeconds: number,
  ) {
    this.markedChanges = new ChangeWriter(db, channel, leaseSeconds);
    this.unmarkedChanges = new ChangeWriter(db, channel, leaseSeconds, UNMARKED_REST_MS);
    this.heldRows = new HeldRows(channel.capacity);
    this.reporter = new JobReporter(db, channel);
    this.leaseMs = leaseSeconds * 1000;
  }

  get halted(): boolean {
    return this.paused || this.stopping;
  }

  /** Hands over those of these rows that are due, as soon as their lane has room. */
  handOverIfDue(place: Place, ids: string[]): Promise<HeldLease[]> {
    return this.track(async () => {
      await this.heldRows.reserve({ ...place, rows: ids.length });
      const claiming = this.channel.isResting?.(place.accountId)
        ? Promise.resolve([])
        : this.claims.add(ids);
      const leases = await claiming.finally(() => this.heldRows.remove(place, ids.length));
      await this.handOver(leases);
      return leases;
    });
  }

  /** Holds back every `claim` until what this gives is called. It first lets held rows end, for a while. */
  async suspendClaims(settleMs: number): Promise<() => void> {
    let resume = () => {};
    this.suspension = new Promise((resolve) => (resume = resolve));
    const until = performance.now() + settleMs;
    while (this.held.size > 0 && performance.now() < until) await sleep(SETTLE_CHECK_MS);
    return resume;
  }

  async claim(statement: Statement): Promise<HeldLease[]> {
    await this.suspension;
    return this.claimAtOnce(statement);
  }

  async claimAtOnce(statement: Statement): Promise<HeldLease[]> {
    if (this.stopping) return [];
    const token = randomUUID();
    const askedAt = performance.now();
    const rows = await statement({
      channel: this.channel.spec.name,
      token,
      leaseSeconds: this.leaseSeconds,
    });
    return rows.map((row) => {
      const lease = new HeldLease(row, token, askedAt, this);
      this.held.add(lease);
      this.heldRows.add(lease, 1);
      return lease;
    });
  }

  /** Never rejects: whatever the channel leaves unrecorded is given back. `step` replaces the channel's own. */
  handOver(leases: HeldLease[], step?: Step): Promise<void> {
    if (leases.length === 0) return Promise.resolve();
    return this.track(async () => {
      const prepared = step ? Promise.resolve(step) : this.channel.prepare(leases);
      const faults = await Promise.all(leases.map((lease) => this.handOverOne(lease, prepared)));
      const err = faults.find((fault) => fault !== undefined);
      if (err) log.error({ err, channel: this.channel.spec.name }, 'hand-over failed');
    });
  }

  ended(lease: HeldLease): void {
    this.held.delete(lease);
    this.heldRows.remove(lease, 1);
    this.onEnded?.(lease);
  }

  async renew(): Promise<void> {
    const askedAt = performance.now();
    const aging = [...this.held].filter(({ renewedAt }) => askedAt - renewedAt > this.leaseMs / 5);
    if (aging.length === 0) return;
    const renewed = await renewLeases(this.db, aging, this.leaseSeconds);
    const kept = new Set(renewed.map(({ id, token }) => id + token));
    for (const lease of aging) if (kept.has(lease.id + lease.token)) lease.renewedAt = askedAt;
  }

  /** Starts nothing more, and waits for every answer that is due, so that stopping makes no unknown. */
  async drain(): Promise<void> {
    this.stopping = true;
    const timer = setTimeout(() => {
      this.markedChanges.stopRetrying();
      this.unmarkedChanges.stopRetrying();
    }, OUTAGE_WAIT_WHEN_STOPPING_MS);
    while (this.running.size > 0) await Promise.allSettled(this.running);
    clearTimeout(timer);
  }

  /** Gives the error, if there was one. It ends this lease alone: the others may be mid-send. */
  private async handOverOne(lease: HeldLease, prepared: Promise<Step>) {
    let fault: unknown;
    try {
      await (
        await prepared
      )(lease);
    } catch (error) {
      if (!(error instanceof MarkRefused)) fault = error;
    }
    const released = fault
      ? lease.release(FAULT_DELAY_MS, `Interrupted: ${messageOf(fault)}`)
      : lease.release(this.stopping ? 0 : RELEASE_DELAY_MS);
    await released.catch((err: unknown) => log.error({ err }, 'outcome not recorded'));
    return fault;
  }

  private async claimFor(jobs: string[][]): Promise<HeldLease[][]> {
    const leases = await this.claim((by) => claimIfDue(this.db.prepared, by, jobs.flat()));
    // Two jobs may name one row, and only one of them may have it.
    const unassigned = new Map(leases.map((lease) => [lease.id, lease]));
    return jobs.map((ids) =>
      ids.flatMap((id) => {
        const lease = unassigned.get(id);
        unassigned.delete(id);
        return lease ? [lease] : [];
      }),
    );
  }

  private track<T>(work: () => Promise<T>): Promise<T> {
    const running = work().finally(() => this.running.delete(running));
    this.running.add(running);
    return running;
  }
}
