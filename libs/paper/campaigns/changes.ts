import { Injectable } from '@nestjs/common';
import { Quotas } from '#accounts';
import { Jobs } from '#handover';
import { PRINT_CHANNEL, settleQuota, type LetterSelection } from '#paper/letters';
import { FairShare } from '#platform/concurrency';
import { Database, type Transaction } from '#platform/database';
import { Announcer } from './announcer.js';
import { CampaignReader } from './campaign-reader.js';
import { Campaign } from './campaign.entity.js';
import { lockCampaigns, lockDecisions } from './sql/lock-campaign.js';

export const CANCELED = 'Canceled on request';

/** A batch that won the race with a cancel is moments from its outcome, and the answer should say it. */
export const CANCEL_WAIT_MS = 2000;

const TURN_WAIT_MS = 120_000;

/** Commits what a person decides, with the events that it causes. `work` gives the batches that it queued. */
@Injectable()
export class Changes {
  // Changes line up here, before they take a connection. Waiting for one another's locks, a thousand
  // would fill their account's share of the pool, and each one's answer would wait behind all the rest.
  private readonly campaignTurns = new FairShare({ size: 1, guaranteed: 1, waitMs: TURN_WAIT_MS });
  private readonly singlesTurns = new FairShare({ size: 2, guaranteed: 2, waitMs: TURN_WAIT_MS });

  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly quotas: Quotas,
    private readonly reader: CampaignReader,
    private readonly announcer: Announcer,
  ) {}

  /** Changes to one campaign run one at a time. */
  async toCampaign(
    accountId: string,
    id: string,
    work: (tx: Transaction, campaign: Campaign) => Promise<string[]>,
  ): Promise<void> {
    const { queued, afterCommit } = await this.campaignTurns.run(accountId + id.toLowerCase(), () =>
      this.commit(accountId, async (tx) => {
        await this.reader.find(accountId, id, tx);
        await lockDecisions(tx, id);
        const queued = await work(tx, await this.reader.find(accountId, id, tx));
        await lockCampaigns(tx, [id]);
        if (queued.length > 0) await tx.manager.update(Campaign, { id }, { announced: null });
        const afterCommit = await this.announcer.announceEndings(tx, [id]);
        await settleQuota(tx, { campaignIds: [id] }, { mayRefuse: true });
        return { queued, afterCommit };
      }),
    );
    afterCommit?.();
    this.jobs.enqueue(PRINT_CHANNEL, { accountId, lane: id }, queued);
  }

  /**
   * Single letters have no campaign to lock: their batch's hand-over does that job. `work` gives the
   * letters that it locked. Whatever it queues is found by the workers' timers.
   */
  async toSingleLetters(
    accountId: string,
    work: (tx: Transaction) => Promise<LetterSelection>,
  ): Promise<void> {
    const afterCommit = await this.singlesTurns.run(accountId, () =>
      this.commit(accountId, async (tx) => {
        const changed = await work(tx);
        const afterCommit = await this.announcer.announceLetters(tx, changed);
        await settleQuota(tx, changed, { mayRefuse: true });
        return afterCommit;
      }),
    );
    afterCommit?.();
  }

  /** A change that sends letters again is refused whole if the quota has no room for them. */
  private commit<T>(accountId: string, change: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.quotas.charging('letters', accountId, 0, () => this.db.transaction(change));
  }
}
