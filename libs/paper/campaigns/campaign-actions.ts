import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  cancelUnmarked,
  channelFor,
  Jobs,
  lockHandovers,
  requeueUnsent,
  rescheduleIfWaiting,
  ResolveDto,
  settleUnknown,
} from '#handover';
import {
  findBatch,
  findLetter,
  haltBatches,
  moveToNewBatches,
  PRINT_CHANNEL,
  readBatches,
  reopenFailedLetters,
  reopenUnknownLetters,
  resumeBatches,
  settleLetters,
  type BatchRow,
} from '#paper/letters';
import { Database, type Transaction } from '#platform/database';
import { notFound, Refusal } from '#platform/errors';
import { validated } from '#platform/validation';
import { Announcer } from './announcer.js';
import { CampaignReader } from './campaign-reader.js';
import { UpdateCampaignDto } from './campaign.dto.js';
import { Campaign } from './campaign.entity.js';
import { Letters } from './letters.js';
import { lockCampaigns, lockDecisions } from './sql/lock-campaign.js';

const CANCELED = 'Canceled on request';
const RETRIED = 'Retried on request';
const CANCEL_WAIT_MS = 2000;

const idsOf = (batches: BatchRow[]) => batches.map(({ id }) => id);

/** Changing, canceling, retrying and resolving a campaign that exists. Each is safe to repeat. */
@Injectable()
export class CampaignActions {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly reader: CampaignReader,
    private readonly letters: Letters,
    private readonly announcer: Announcer,
  ) {}

  async update(accountId: string, id: string, input: unknown) {
    const { name, sendAt } = validated(UpdateCampaignDto, input ?? {});
    await this.change(accountId, id, async (tx) => {
      const changes: Partial<Campaign> = { updatedAt: new Date(), ...(name && { name }) };
      if (sendAt !== undefined) {
        changes.sendAt = sendAt === null ? null : new Date(sendAt);
        const dueAt = new Date(Math.max(Date.now(), changes.sendAt?.getTime() ?? 0));
        for await (const batches of readBatches(tx, id)) {
          for (const batch of batches) {
            if (await rescheduleIfWaiting(tx, batch.id, dueAt)) continue;
            const message = 'sendAt can be changed only while the campaign is pending';
            throw new Refusal(409, 'conflict', message, { field: 'sendAt' });
          }
        }
      }
      await tx.manager.update(Campaign, { id }, changes);
      return [];
    });
    return this.reader.get(accountId, id);
  }

  async cancel(accountId: string, id: string) {
    await this.change(accountId, id, async (tx) => {
      for await (const batches of readBatches(tx, id)) {
        await cancelUnmarked(tx, idsOf(batches), CANCELED);
      }
      await lockCampaigns(tx, [id]);
      await haltBatches(tx, id, 'canceled', CANCELED);
      return [];
    });
    // A batch that won the race is moments from its outcome, and the answer should say it.
    const deadline = performance.now() + CANCEL_WAIT_MS;
    for (;;) {
      const view = await this.reader.get(accountId, id);
      if (view.progress === 100 || performance.now() > deadline) return view;
      await sleep(50);
    }
  }

  async retry(accountId: string, id: string) {
    await this.change(accountId, id, async (tx, campaign) => {
      const requeued = new Set<string>();
      for await (const batches of readBatches(tx, id)) {
        const withUnsent = idsOf(batches.filter(({ rest, failed }) => rest + failed > 0));
        for (const batch of await requeueUnsent(tx, withUnsent, RETRIED)) requeued.add(batch);
      }
      // A retry does not bring sendAt forward.
      const { sendAt } = campaign;
      if (sendAt && sendAt > new Date()) {
        for (const batch of requeued) await rescheduleIfWaiting(tx, batch, sendAt);
      }
      await lockCampaigns(tx, [id]);

      const isRequeued = (batch: string) => requeued.has(batch);
      const others: string[] = [];
      for await (const batches of readBatches(tx, id)) {
        await resumeBatches(tx, idsOf(batches));
        const withFailures = idsOf(batches.filter(({ failed }) => failed > 0));
        await reopenFailedLetters(tx, withFailures.filter(isRequeued));
        others.push(...withFailures.filter((batch) => !isRequeued(batch)));
      }
      return [...requeued, ...(await moveToNewBatches(tx, campaign, others))];
    });
    return this.reader.get(accountId, id);
  }

  async resolveBatch(accountId: string, id: string, input: unknown) {
    return this.settleBatch(accountId, id, validated(ResolveDto, input ?? {}));
  }

  /** `id` may also name a batch, to settle all its letters. */
  async resolveLetter(accountId: string, id: string, input: unknown) {
    const { action, attempt } = validated(ResolveDto, input ?? {});
    const shown = await findLetter(this.db, accountId, id);
    if (!shown) {
      if (!(await findBatch(this.db, accountId, id))) throw notFound('Letter');
      return this.settleBatch(accountId, id, { action, attempt });
    }
    const { batchId } = shown;
    await this.change(accountId, shown.campaignId, async (tx, campaign) => {
      // Holds off a late answer from the batch's last holder.
      await lockHandovers(tx, [batchId]);
      await lockCampaigns(tx, [campaign.id]);
      const letter = await findLetter(tx, accountId, id);
      if (letter?.status !== 'unknown' || letter.attempt !== attempt) return [];
      if (letter.batchId !== batchId) return [];

      let queued: string[] = [];
      if (action === 'resend') queued = await moveToNewBatches(tx, campaign, [batchId], [id]);
      else await settleLetters(tx, batchId, [{ id, status: 'sent' }]);
      const batch = await findBatch(tx, accountId, batchId);
      if (batch?.rest === 0) {
        const detail = 'Resolved letter by letter';
        await settleUnknown(tx, batchId, { attempt: batch.attempt, state: 'sent', detail });
      }
      return queued;
    });
    return this.letters.get(accountId, id);
  }

  private async settleBatch(accountId: string, id: string, { action, attempt }: ResolveDto) {
    const { campaignId } = await this.letters.batch(accountId, id);
    await this.change(accountId, campaignId, async (tx) => {
      const resend = action === 'resend';
      const verdict = resend
        ? ({ attempt, state: 'queued', detail: 'Resent on request' } as const)
        : ({ attempt, state: 'sent', detail: 'Marked as sent on request' } as const);
      if (!(await settleUnknown(tx, id, verdict)) || !resend) return [];
      await lockCampaigns(tx, [campaignId]);
      await reopenUnknownLetters(tx, id);
      await resumeBatches(tx, [id]);
      return [id];
    });
    return this.letters.batch(accountId, id);
  }

  /** Changes to one campaign run one at a time. `work` gives the batches that it queued. */
  private async change(
    accountId: string,
    id: string,
    work: (tx: Transaction, campaign: Campaign) => Promise<string[]>,
  ): Promise<void> {
    const { queued, afterCommit } = await this.db.transaction(async (tx) => {
      await this.reader.find(accountId, id, tx);
      await lockDecisions(tx, id);
      const queued = await work(tx, await this.reader.find(accountId, id, tx));
      await lockCampaigns(tx, [id]);
      if (queued.length > 0) await tx.manager.update(Campaign, { id }, { announced: null });
      return { queued, afterCommit: await this.announcer.announceEndings(tx, [id]) };
    });
    afterCommit?.();
    this.jobs.enqueue(channelFor(PRINT_CHANNEL, accountId), { accountId, lane: id }, queued);
  }
}
