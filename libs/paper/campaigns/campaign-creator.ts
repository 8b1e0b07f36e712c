import { Injectable } from '@nestjs/common';
import { Quotas, RateLimiter, type Caller } from '#accounts';
import { Jobs } from '#handover';
import { Idempotency } from '#idempotency';
import {
  freezeLetters,
  insertBatches,
  MAX_BATCH_BYTES,
  PRINT_CHANNEL,
  settleQuota,
  type PassedOver,
} from '#paper/letters';
import { countThatFit, findStoppedOnList, Importer, Lists } from '#paper/recipients';
import { LetterRenderer, LetterTemplates, type LetterDesign } from '#paper/rendering';
import { FairSemaphore } from '#platform/concurrency';
import type { Transaction } from '#platform/database';
import { Refusal } from '#platform/errors';
import { liveAccountOf, newId } from '#platform/ids';
import { CampaignReader } from './campaign-reader.js';
import { readRequest, type CampaignInput, type CampaignRequest } from './campaign-request.js';
import type { CampaignImport, NewCampaignView } from './campaign-view.js';
import { Campaign } from './campaign.entity.js';
import { reportOf } from './intake.js';
import { lastingKeysOf } from './key-policy.js';
import { insertQrCode } from './qr/sql/insert-qr-code.js';

const KEY_POLICY = lastingKeysOf('POST /api/v1/campaigns');
const MAX_SHORT_LIST = 10_000;

/** A draft's part in the commit that makes its campaign. Either step may refuse, which stores nothing. */
export interface ReviewSteps {
  before(tx: Transaction, design: LetterDesign): Promise<PassedOver>;
  after(tx: Transaction, campaign: Campaign, letters: number): Promise<void>;
}

@Injectable()
export class CampaignCreator {
  /** Freezing a list holds a connection, and email needs the rest of the pool. */
  private readonly freezing = new FairSemaphore(3, { perLane: 2 });

  constructor(
    private readonly idempotency: Idempotency,
    private readonly limiter: RateLimiter,
    private readonly quotas: Quotas,
    private readonly jobs: Jobs,
    private readonly templates: LetterTemplates,
    private readonly renderer: LetterRenderer,
    private readonly lists: Lists,
    private readonly importer: Importer,
    private readonly reader: CampaignReader,
  ) {}

  /** The key, any new list, the campaign, its letters and their hand-overs commit together. */
  async create(
    account: Caller['account'],
    keyHeader: string | undefined,
    input: CampaignInput,
    review?: ReviewSteps,
  ) {
    const body = input.file ? [input.fields, input.file.sha256] : input.fields;
    const id = newId();
    let stored: { report: CampaignImport; batchIds: string[] } | undefined;

    const keyed = { account, keyHeader, body, lookFirst: true };
    const answer = await this.idempotency.once(KEY_POLICY, keyed, async (newKey) => {
      await this.limiter.admit(account);
      const request = readRequest(input);
      const design = await this.templates.design(account.id, request.templateId);
      const commit = () =>
        this.idempotency.inTransaction(newKey, [id], async (tx) => {
          // A large workbook is read before its first row is stored.
          if (input.file) await tx.query(`SET LOCAL idle_in_transaction_session_timeout = '120s'`);
          stored = await this.store(tx, id, request, design, review);
          await settleQuota(tx, { campaignIds: [id] }, { mayRefuse: true });
        });
      return this.quotas.charging('letters', account.id, 1, async () =>
        (await this.isLong(account.id, request))
          ? this.importer.inTurn(account.id, commit)
          : this.freezing.take(liveAccountOf(account.id), commit),
      );
    });

    if (stored && !answer.replayed)
      this.jobs.enqueue(PRINT_CHANNEL, { accountId: account.id, lane: id }, stored.batchIds);
    const campaign = await this.reader.get(account.id, answer.resourceIds[0] ?? id);
    if (!stored || answer.replayed) return { answer, data: campaign };
    const data: NewCampaignView = Object.assign(campaign, { import: stored.report });
    return { answer, data };
  }

  /** A long one takes an import's turn. Two at once would keep two cores of Postgres busy for one account. */
  private async isLong(accountId: string, { source }: CampaignRequest): Promise<boolean> {
    if ('file' in source) return true;
    if ('rows' in source) return source.rows.length > MAX_SHORT_LIST;
    return (await this.lists.get(accountId, source.listId)).recipientCount > MAX_SHORT_LIST;
  }

  private async store(
    tx: Transaction,
    id: string,
    request: CampaignRequest,
    design: LetterDesign,
    review?: ReviewSteps,
  ) {
    const { accountId } = design;
    const passedOver = await review?.before(tx, design);
    const { name, templateId, source, dedupe, sendAt, qrUrl, mailClass } = request;
    const { list, report: read } =
      'listId' in source
        ? { list: await this.lists.get(accountId, source.listId, tx), report: undefined }
        : await this.importer.intoNewList(tx, accountId, name, source, {});

    const bestSize = this.renderer.lettersPerCall(design);
    const campaign = tx.manager.create(Campaign, {
      id,
      accountId,
      name,
      listId: list.id,
      listName: list.name,
      templateId,
      design,
      mailClass,
      batchSize: await countThatFit(tx, list.id, bestSize, MAX_BATCH_BYTES),
      dedupe,
      sendAt,
    });
    await tx.manager.insert(Campaign, campaign);
    // Someone who joins either list after this is still stopped when their batch prints.
    const stoppedIds = findStoppedOnList(tx, design, list);
    const { intake, batchIds } = await freezeLetters(tx, campaign, stoppedIds, passedOver);
    const report = reportOf(intake, read);
    if (report.imported === 0) throw nobodyToMail(source, report);
    await insertBatches(tx, campaign, batchIds, report.imported);
    if (qrUrl) await insertQrCode(tx, id, qrUrl);
    await review?.after(tx, campaign, report.imported);
    return { report, batchIds };
  }
}

function nobodyToMail(source: CampaignRequest['source'], report: CampaignImport): Refusal {
  const field = 'listId' in source ? 'listId' : 'file' in source ? 'file' : 'recipients';
  const [first] = report.rejected;
  const cause = first
    ? `row ${first.row}: ${first.message}`
    : report.doNotMail > 0
      ? 'everyone is on the do-not-mail list'
      : 'there are none';
  const message = `${field} has no usable recipient (${cause})`;
  return new Refusal(422, 'validation_error', message, { field, details: report });
}
