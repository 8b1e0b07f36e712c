import { randomUUID } from 'node:crypto';
import { Loop } from '#platform/concurrency';
import type { Database } from '#platform/database';
import type { Tallies } from '#platform/tallies';
import { findWaitingKinds } from '../sql/find-waiting-kinds.js';
import { isPaused } from '../sql/pause.js';
import { readyDue } from '../sql/ready-due.js';
import { reportWorker } from '../sql/report-worker.js';
import type { Dispatcher } from './dispatcher.js';
import type { HeldLease } from './held-lease.js';
import type { JobProcessor } from './job-processor.js';
import type { Recovery } from './recovery.js';
import { Suspects } from './suspects.js';

const WORKER_ID = randomUUID();
const BUSY_PASS_MS = 100;
const IDLE_PASS_MS = 400;
/** That loop is woken whenever there is work for it. */
const UNWOKEN_PASS_MS = 60_000;
const READIED_PER_PASS = 1000;

/** Runs one channel on this worker. Its timers are plain ones: flushing Redis deletes BullMQ's. */
export class ChannelRunner {
  private readonly overdue: Loop;
  private readonly looking: Loop;
  private readonly lapsed: Loop;
  private readonly suspects: Loop;
  private readonly renewal: Loop;
  private readonly report: Loop;
  private hasSuspects = false;

  constructor(
    private readonly db: Database,
    private readonly tallies: Tallies,
    private readonly dispatcher: Dispatcher,
    private readonly processor: JobProcessor,
    private readonly recovery: Recovery,
  ) {
    const { channel, leaseMs } = dispatcher;
    dispatcher.onEnded = (lease) => this.ended(lease);
    this.overdue = new Loop(
      `Taking overdue ${channel.spec.name} work`,
      UNWOKEN_PASS_MS,
      async () => this.canHandOver && (await recovery.takeOverdue()),
    ).start();
    this.looking = new Loop(`Looking for ${channel.spec.name} work`, IDLE_PASS_MS, () =>
      this.look(),
    ).start();
    const suspects = new Suspects(db, dispatcher, recovery, tallies);
    this.suspects = new Loop(
      `Trying suspect ${channel.spec.name} work`,
      1000,
      async () => this.hasSuspects && this.canHandOver && (await suspects.runOnce()),
    ).start();
    this.lapsed = new Loop(`Recovering ${channel.spec.name} work`, 1000, () =>
      this.takeLapsed(),
    ).start();
    this.renewal = new Loop(`Renewing ${channel.spec.name} leases`, leaseMs / 10, () =>
      dispatcher.renew(),
    ).start();
    this.report = new Loop(`Reporting on ${channel.spec.name}`, 3000, () =>
      reportWorker(db, WORKER_ID, channel.spec.name, channel.health?.().peers ?? []),
    ).start();
  }

  async stop(): Promise<void> {
    const drained = this.dispatcher.drain();
    const loops = [this.overdue, this.looking, this.lapsed, this.suspects, this.report];
    await Promise.all(loops.map((loop) => loop.stop()));
    this.processor.takeJobs(false);
    await drained;
    // A claim that was in flight above may have started more.
    await this.dispatcher.drain();
    await Promise.all([this.renewal.stop(), this.processor.close()]);
  }

  private get canHandOver(): boolean {
    return !this.dispatcher.halted && !this.dispatcher.channel.health?.().stopped;
  }

  /** True when more rows may have come due. */
  private async look(): Promise<boolean> {
    const { channel, heldRows } = this.dispatcher;
    this.processor.takeJobs(this.canHandOver);
    // A lane can be stuck behind another only while the worker is busy, so it looks more often then.
    this.looking.everyMs = heldRows.total > 0 ? BUSY_PASS_MS : IDLE_PASS_MS;
    const { ready, due, suspect } = await findWaitingKinds(this.db, channel.spec.name);
    this.hasSuspects = suspect;
    const hasReadied = due && (await readyDue(this.db, channel.spec.name, READIED_PER_PASS)) > 0;
    if (ready || hasReadied) this.overdue.wake();
    return hasReadied;
  }

  private async takeLapsed(): Promise<void> {
    this.dispatcher.paused = await isPaused(this.db, this.dispatcher.channel.spec.name);
    // After an outage this worker's own leases have lapsed too. Renewing first keeps them from being taken.
    await this.dispatcher.renew();
    await this.recovery.takeLapsed();
  }

  private ended(lease: HeldLease): void {
    const { accountId, outcome } = lease;
    const { channel, heldRows } = this.dispatcher;
    if (outcome && ['sent', 'failed', 'unknown'].includes(outcome.state)) {
      this.tallies.add(`${channel.spec.name}.${outcome.state}`);
    }
    if (this.recovery.overdue.has(accountId) && heldRows.hasRoomForMore(lease)) this.overdue.wake();
  }
}
