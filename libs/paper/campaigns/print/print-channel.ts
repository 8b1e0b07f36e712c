import { LRUCache } from 'lru-cache';
import type { Channel, ChannelSpec, Outcome } from '#handover';
import {
  BatchRun,
  findBatchFailures,
  findFinishedBatches,
  findFrozenDesign,
  haltBatches,
  moveLeftOutLetters,
  PRINT_CHANNEL,
  readHalt,
  readOpenLetters,
  readSettled,
  returnToWaiting,
  setBatchDelay,
  settleLetters,
  settleQuota,
  type BatchLease,
  type RunResult,
  type Mark,
  type Settled,
  type PrintServices,
} from '#paper/letters';
import { NO_ROOM_IN_FILE } from '#paper/rendering';
import type { Transaction } from '#platform/database';
import { messageOf } from '#platform/errors';
import { isTestAccount } from '#platform/ids';
import { log } from '#platform/logging';
import type { Tallies } from '#platform/tallies';
import type { Announcer } from '../announcer.js';
import type { QrLinks } from '../qr/qr-links.js';
import { recordEvent } from '../sql/campaign-events.js';
import { lockCampaigns } from '../sql/lock-campaign.js';
import { BackOff, MAX_DELAY_MS } from './back-off.js';
import { beginPrinting } from './sql/begin-printing.js';

/** How long a carrier may take to reject a letter that it took. */
const REVIEW_MS = 3_600_000;

/** How long a carrier has to say what became of a parcel whose campaign is canceled. */
const PATIENCE_AFTER_CANCEL_MS = 3_600_000;

/** Waiting as long again as the batch has already waited doubles the delay each time. */
const askAgainAfter = (waitedMs: number) => Math.min(Math.max(waitedMs, 0), MAX_DELAY_MS);

/** Single letters that the carrier has stopped taking are offered again this often, at the least. */
const MAX_STOPPED_DELAY_MS = 300_000;

/** After a stop, a design's other batches are put off unoffered for this long: there may be thousands. */
const STOP_MEMORY_MS = 5000;

const ageOf = (mark: Mark | null) => (mark ? Date.now() - mark.at : Infinity);

const wasLeftOut = (letter: Settled) => 'error' in letter && letter.error === NO_ROOM_IN_FILE;

/** What is stored about a batch in the transaction that records its hand-over's outcome. */
interface BatchOutcome {
  batchId: string;
  /** Null for single letters. */
  campaignId: string | null;
  accountId: string;
  letters: Settled[];
  /** Why the rest of the campaign must not be tried. */
  stop?: string;
  /** Why the batch has to wait. */
  delay?: string;
}

/** Hands batches to one carrier. */
export class PrintChannel implements Channel<Settled[], Mark> {
  readonly capacity: Channel['capacity'];
  private readonly backOff = new BackOff();
  /** By frozen design. */
  private readonly stops = new LRUCache<string, RunResult>({ max: 1000, ttl: STOP_MEMORY_MS });
  private lastTookAt?: number;

  constructor(
    private readonly services: PrintServices & {
      links: QrLinks;
      announcer: Announcer;
      tallies: Tallies;
    },
    readonly spec: ChannelSpec = PRINT_CHANNEL,
  ) {
    const { renderer } = services;
    // Each press has its next batch loaded while the last is being written out.
    this.capacity = { perLane: 2 * renderer.threads, total: 2 * renderer.threads + 2 };
  }

  health() {
    const { lastTookAt, services, backOff } = this;
    const peer = { name: services.carrier.name, lastTookAt, ...backOff.health };
    return { stopped: backOff.isStopped, peers: [peer] };
  }

  isResting(accountId: string): boolean {
    return this.backOff.isResting(accountId);
  }

  prepare() {
    return Promise.resolve((lease: BatchLease) => this.print(lease));
  }

  async setAside(lease: BatchLease, reason: string): Promise<boolean> {
    const { id: batchId, lane, accountId, progress } = lease;
    const campaignId = (await findFrozenDesign(this.services.db, lane)) ? null : lane;
    const alongside: BatchOutcome = { batchId, campaignId, accountId, letters: progress ?? [] };
    return lease.record({ state: 'failed', detail: reason, progress: [], alongside });
  }

  async recordAlongside(tx: Transaction, alongside: unknown[]) {
    const records = alongside as BatchOutcome[];
    const campaigns = [...new Set(records.flatMap(({ campaignId }) => campaignId ?? []))];
    await lockCampaigns(tx, campaigns);
    for (const { batchId, campaignId, accountId, letters, stop, delay = null } of records) {
      await settleLetters(tx, batchId, letters);
      await setBatchDelay(tx, batchId, delay);
      const leftOut = letters.filter(wasLeftOut).map(({ id }) => id);
      if (campaignId) {
        if (stop !== undefined) await haltBatches(tx, campaignId, 'failed', stop);
        const detail = stop ?? delay;
        if (detail)
          await recordEvent(tx, campaignId, { kind: stop ? 'stopped' : 'delayed', detail });
        await moveLeftOutLetters(tx, { id: batchId, campaignId, accountId }, leftOut);
      } else await returnToWaiting(tx, leftOut, false);
    }
    const { announcer } = this.services;
    const batchIds = records.flatMap(({ batchId, campaignId }) => (campaignId ? [] : batchId));
    const afterCommit = [
      await announcer.announceEndings(tx, campaigns),
      await announcer.announceLetters(tx, { batchIds }),
    ];
    await settleQuota(tx, { batchIds: records.map(({ batchId }) => batchId) });
    return () => afterCommit.forEach((step) => step?.());
  }

  async findPartlyFailed(ids: string[]): Promise<string[]> {
    return (await findBatchFailures(this.services.db, ids)).map(({ id }) => id);
  }

  /** Removes what interrupted attempts left at the carrier. It lists first, to spare a new attempt's. */
  async sweep(): Promise<void> {
    const leftovers = (await this.services.carrier.leftovers?.()) ?? [];
    if (leftovers.length === 0) return;
    const ids = leftovers.map(({ batchId }) => batchId);
    const finished = await findFinishedBatches(this.services.db, ids);
    for (const leftover of leftovers) if (finished.has(leftover.batchId)) await leftover.remove();
  }

  private async print(lease: BatchLease): Promise<void> {
    const { db, links, tallies } = this.services;
    const { qrCode, ...order } = await beginPrinting(db, lease.lane);
    const qrUrlFor = (letterId: string) => qrCode && links.linkFor(qrCode, letterId);
    const run = new BatchRun(lease, { ...order, qrUrlFor }, this.services);
    const recentStop = lease.priorMark ? undefined : this.stops.get(lease.lane);
    const result = recentStop ?? (await this.unlessGivenUp(lease, run, await run.run()));
    if (!recentStop && !order.campaignId && result.verdict === 'stopped')
      this.stops.set(lease.lane, result);
    const outcome = await this.outcomeOf(lease, run, result, order.campaignId);
    const { verdict, detail } = result;
    const alongside: BatchOutcome = {
      batchId: lease.id,
      campaignId: order.campaignId,
      accountId: lease.accountId,
      letters: [...run.settled.values()],
      stop: verdict === 'stopped' ? detail : undefined,
      delay: 'delayMs' in outcome ? outcome.detail : undefined,
    };
    if (verdict !== 'taken') log.warn({ batchId: lease.id, verdict }, 'batch not handed over');
    if (!(await lease.record({ ...outcome, progress: [], alongside }))) return;
    if (isTestAccount(lease.accountId)) return;
    const count = (status: string) =>
      alongside.letters.filter((own) => own.status === status && !wasLeftOut(own)).length;
    tallies.add('letter.sent', run.taken + count('sent'));
    tallies.add('letter.failed', count('failed'));
  }

  /** A carrier may never give a clear answer, and a canceled campaign must still come to an end. */
  private async unlessGivenUp(
    lease: BatchLease,
    run: BatchRun,
    result: RunResult,
  ): Promise<RunResult> {
    if (result.verdict !== 'unclear' || ageOf(run.mark) < PATIENCE_AFTER_CANCEL_MS) return result;
    const halt = await readHalt(this.services.db, lease.id);
    return halt?.state === 'canceled' ? { ...result, verdict: 'unknown' } : result;
  }

  private async outcomeOf(
    lease: BatchLease,
    run: BatchRun,
    { verdict, detail }: RunResult,
    campaignId: string | null,
  ) {
    const as = (outcome: Outcome<Settled[]>) => ({ detail, ...outcome });
    if (verdict === 'interrupted') return as({ state: 'queued', delayMs: 0 });
    if (verdict === 'not_taken') {
      return as({
        state: 'queued',
        delayMs: this.backOff.noteFailure(lease.accountId, detail ?? verdict),
      });
    }
    // A campaign fails, and one retry sends it all. Nobody would retry each single letter, so they wait.
    if (verdict === 'stopped' && !campaignId) {
      const delayMs = Math.min(1000 * 2 ** lease.attempt, MAX_STOPPED_DELAY_MS);
      return as({ state: 'queued', delayMs, blocked: true });
    }
    if (verdict === 'unclear') {
      // One batch that keeps getting no answer must not hold up all the others.
      if (!lease.priorMark) this.backOff.noteFailure(lease.accountId, detail ?? verdict);
      return as({ state: 'handing_over', delayMs: askAgainAfter(ageOf(run.mark)) });
    }
    if (verdict === 'unknown') {
      // Letters past the marked parcel are known not to have gone, so a retry may send them.
      for (const { id } of await readOpenLetters(this.services.db, lease, {
        after: run.mark?.through,
      })) {
        run.settle({ id, status: 'failed', error: 'Not sent, as its batch was interrupted' });
      }
      return as({ state: 'unknown' });
    }
    if (verdict === 'taken') {
      this.backOff.noteTaken(lease.accountId);
      // A batch with nothing left to print is taken without the carrier being asked.
      if (run.mark) this.lastTookAt = Date.now();
    }

    const own = [...(await readSettled(this.services.db, lease.id)), ...run.settled.values()];
    const wait = await this.review(lease, run, own);
    if (wait) return wait;
    if (verdict !== 'taken') return as({ state: verdict === 'canceled' ? 'canceled' : 'failed' });

    const statuses = own.map((letter) => (run.settled.get(letter.id) ?? letter).status);
    if (run.taken > 0 || statuses.includes('sent')) return as({ state: 'sent' });
    const state = statuses.includes('failed') ? 'failed' : 'canceled';
    return as({ state, detail: 'None of its letters could be sent' });
  }

  /** Keeps the batch open while the carrier may still reject letters that it took. */
  private async review(
    lease: BatchLease,
    run: BatchRun,
    letters: { id: string; status: string; reference?: string | null }[],
  ): Promise<Outcome<Settled[]> | undefined> {
    const taken = new Map<string, string>();
    for (const { id, status, reference } of letters) {
      if (status === 'sent' && reference) taken.set(reference, id);
    }
    if (!this.services.carrier.review || taken.size === 0) return undefined;
    let detail = 'The carrier is still checking the letters that it took';
    try {
      const { failures, pending } = await this.services.carrier.review(lease.id, taken);
      for (const failure of failures) run.settle(failure);
      if (!pending) return undefined;
    } catch (error) {
      detail = messageOf(error);
    }
    const waited = ageOf(run.mark);
    if (waited > REVIEW_MS) return undefined;
    return { state: 'handing_over', delayMs: askAgainAfter(waited), detail };
  }
}
