import { log, messageOf } from '#common';
import type { Transaction } from '#database';
import { MarkRefused, type Channel, type Outcome, type Tallies } from '#idempotency';
import type { Announcer } from '../announcer.js';
import { haltBatches } from '../sql/halt-batches.js';
import { lockCampaigns } from '../sql/lock-campaign.js';
import { settleLetters, type Settled } from '../sql/settle-letters.js';
import { BatchRun, type BatchLease, type Ending, type Mark, type Tools } from './batch-run.js';
import { askAgainAfter, Backoff } from './backoff.js';
import { beginPrinting } from './sql/begin-printing.js';
import { findFinished, readOpenLetters, readSettled } from './sql/read-batch.js';

/** How long a carrier may take to reject a letter that it took. */
const REVIEW_MS = 3_600_000;

const ageOf = (mark: Mark | null) => (mark ? Date.now() - mark.at : Infinity);

interface Alongside {
  batchId: string;
  campaignId: string;
  letters: Settled[];
  /** Why the rest of the campaign must not be tried. */
  stop?: string;
  /** Why the batch has to wait. */
  delay?: string;
}

/** Hands batches to one carrier. */
export class PrintChannel implements Channel<Settled[], Mark> {
  readonly name = 'print';
  readonly capacity: Channel['capacity'];
  private readonly backoff = new Backoff();

  constructor(private readonly tools: Tools & { announcer: Announcer; tallies: Tallies }) {
    const { renderer } = tools;
    // Each press has its next batch loaded while the last is being written out.
    this.capacity = { perLane: 2 * renderer.threads, total: 2 * renderer.threads + 2 };
  }

  trouble(): string | undefined {
    return this.backoff.trouble;
  }

  async handOver(leases: BatchLease[]): Promise<void> {
    // Every batch must have ended before a throw gives their leases back.
    for (const result of await Promise.allSettled(leases.map((lease) => this.print(lease)))) {
      if (result.status === 'rejected' && !(result.reason instanceof MarkRefused))
        throw result.reason;
    }
  }

  async recordAlongside(tx: Transaction, alongside: unknown[]) {
    const records = alongside as Alongside[];
    const campaigns = [...new Set(records.map(({ campaignId }) => campaignId))];
    await lockCampaigns(tx, campaigns);
    for (const { batchId, campaignId, letters, stop, delay = null } of records) {
      await settleLetters(tx, batchId, letters);
      await tx.query('UPDATE batches SET delay = $2 WHERE id = $1 AND delay IS DISTINCT FROM $2', [
        batchId,
        delay,
      ]);
      if (stop !== undefined) await haltBatches(tx, campaignId, 'failed', stop);
    }
    return this.tools.announcer.announceEndings(tx, campaigns);
  }

  async faultsWithin(ids: string[]): Promise<string[]> {
    const batches = await this.tools.db.query<{ id: string; failed: number; error: string }>(
      'SELECT id, failed, first_error AS error FROM batches WHERE id = ANY ($1) AND failed > 0',
      [ids],
    );
    return batches.map(({ id, failed, error }) => `${id}: ${failed} letters failed: ${error}`);
  }

  /** Removes what stopped holders left behind. Listing comes first, so a new attempt's are safe. */
  async sweep(): Promise<void> {
    const leftovers = (await this.tools.carrier.leftovers?.()) ?? [];
    if (leftovers.length === 0) return;
    const ids = leftovers.map(({ batchId }) => batchId);
    const finished = await findFinished(this.tools.db, ids);
    for (const leftover of leftovers) if (finished.has(leftover.batchId)) await leftover.remove();
  }

  private async print(lease: BatchLease): Promise<void> {
    const { db, tallies } = this.tools;
    const order = await beginPrinting(db, lease.lane);
    const run = new BatchRun(lease, order, this.tools);
    const ending = await run.run();
    const outcome = await this.outcomeOf(lease, run, ending);
    const { verdict, detail } = ending;
    const alongside: Alongside = {
      batchId: lease.id,
      campaignId: lease.lane,
      letters: [...run.settled.values()],
      stop: verdict === 'stopped' ? detail : undefined,
      delay: 'delayMs' in outcome ? outcome.detail : undefined,
    };
    if (verdict !== 'taken') log.warn({ batchId: lease.id, verdict }, 'batch not handed over');
    if (!(await lease.record({ ...outcome, progress: [], alongside }))) return;
    const count = (status: string) =>
      alongside.letters.filter((own) => own.status === status).length;
    tallies.add('letter.sent', run.taken + count('sent'));
    tallies.add('letter.failed', count('failed'));
  }

  private async outcomeOf(lease: BatchLease, run: BatchRun, { verdict, detail }: Ending) {
    const as = (outcome: Outcome<Settled[]>) => ({ detail, ...outcome });
    if (verdict === 'interrupted') return as({ state: 'queued', delayMs: 0 });
    if (verdict === 'not_taken') {
      return as({ state: 'queued', delayMs: this.backoff.setBack(detail ?? verdict) });
    }
    if (verdict === 'unclear') {
      // One batch that keeps getting no answer must not hold up all the others.
      if (!lease.priorMark) this.backoff.setBack(detail ?? verdict);
      return as({ state: 'handing_over', delayMs: askAgainAfter(ageOf(run.mark)) });
    }
    if (verdict === 'unknown') {
      // Letters past the marked parcel are known not to have gone, so a retry may send them.
      for (const { id } of await readOpenLetters(this.tools.db, lease, {
        after: run.mark?.through,
      })) {
        run.settle({ id, status: 'failed', error: 'Not sent, as its batch was interrupted' });
      }
      return as({ state: 'unknown' });
    }
    if (verdict === 'taken') this.backoff.reset();

    const own = [...(await readSettled(this.tools.db, lease.id)), ...run.settled.values()];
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
    if (!this.tools.carrier.review || taken.size === 0) return undefined;
    let detail = 'The carrier is still checking the letters that it took';
    try {
      const { failures, pending } = await this.tools.carrier.review(lease.id, taken);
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
