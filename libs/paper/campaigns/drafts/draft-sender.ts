import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Accounts } from '#accounts';
import { replaceUnsentLetters } from '#paper/letters';
import { assertListLength, readListVersion } from '#paper/recipients';
import {
  deleteDraftTemplate,
  designOf,
  keepDraftTemplate,
  type LetterDesign,
} from '#paper/rendering';
import { Database, type Transaction } from '#platform/database';
import { Refusal } from '#platform/errors';
import { liveAccountOf } from '#platform/ids';
import { CampaignCreator } from '../campaign-creator.js';
import type { Campaign } from '../campaign.entity.js';
import { beginDecision } from '../decision-log.js';
import { lockCampaigns, lockDecisions } from '../sql/lock-campaign.js';
import { DraftChecks } from './draft-checks.js';
import { DraftLetters } from './draft-letters.js';
import { DraftRecipients } from './draft-recipients.js';
import type { Draft } from './draft.entity.js';
import { Drafts, lockDraft, updateDraft } from './drafts.js';
import { digestOf, planOf, requestOf, type CompleteDraft, type Plan } from './plan.js';
import { deleteCheck, findCheck, findUnprintable, type Check } from './sql/checks.js';
import { deleteFile } from './sql/file-parts.js';

class ChangedSinceReview extends Refusal {
  constructor() {
    const message =
      'Something changed after you opened the review. Check how things are now, and send again.';
    super(409, 'changed_since_review', message);
  }
}

const isComplete = (draft: Draft): draft is CompleteDraft =>
  draft.listId !== null && draft.templateId !== null && !draft.unsavedLetter;

const laidOut = (check?: Check) =>
  check?.result && !('problem' in check.result) ? check.result : undefined;

/** Names all that a review showed. Undefined while that is nothing that could be sent. */
function versionOf({ inputs, request, needsChoice }: Plan, check?: Check): string | undefined {
  const result = laidOut(check);
  if (!result?.letters || needsChoice) return undefined;
  return digestOf([inputs, request.name, result.letters, result.unprintableCount]);
}

/** Reviewing a draft, and sending exactly what was reviewed. */
@Injectable()
export class DraftSender {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly drafts: Drafts,
    private readonly recipients: DraftRecipients,
    private readonly letters: DraftLetters,
    private readonly checks: DraftChecks,
    private readonly creator: CampaignCreator,
  ) {}

  /** Undefined while the draft lacks its recipients or its letter. */
  async review(draft: Draft) {
    const list = await this.recipients.listOf(draft);
    const template = await this.letters.templateOf(draft);
    if (!list || !template || !isComplete(draft)) return undefined;
    assertListLength(list);
    const design = designOf(template, draft.accountId);
    const plan = await this.db.transaction((tx) => planOf(tx, draft, design));
    const check = await this.checks.of(plan, list.recipientCount);
    return {
      list,
      template,
      plan,
      rowsDone: check.rowsDone,
      result: laidOut(check),
      failure: check.result && 'problem' in check.result ? check.result.problem : undefined,
      version: versionOf(plan, check),
    };
  }

  /** `choice` is `skip`, or the `repeatsDigest` of the review on which repeating was chosen. */
  async chooseRepeats(id: string, choice: string | undefined): Promise<void> {
    await this.drafts.change(id, () => ({ repeats: choice ?? null }));
  }

  /**
   * Makes the campaign that the review of this `version` showed, or nothing. With `replacesUnsent`, and
   * for a correction, earlier campaigns lose their unsent letters to the same people in the same commit.
   */
  async send(id: string, version: string | undefined, replacesUnsent: boolean) {
    const draft = await this.drafts.find(id);
    const template = await this.letters.templateOf(draft);
    if (!template || !isComplete(draft)) throw new ChangedSinceReview();
    const account = await this.accounts.find(liveAccountOf(draft.accountId));
    let confirmed: Awaited<ReturnType<typeof confirm>> | undefined;
    try {
      const { data } = await this.creator.create(
        Object.assign(account, { id: draft.accountId }),
        `console-${id}`,
        { fields: requestOf(draft) },
        {
          before: async (tx, design) => {
            confirmed = await confirm(tx, draft, design, version);
            return { repeatIds: confirmed.plan.skippedIds, ...(await findUnprintable(tx, id)) };
          },
          after: async (tx, campaign, letters) => {
            // Only the do-not-mail list can have changed unnoticed.
            if (letters !== confirmed?.letters) throw new ChangedSinceReview();
            await replaceEarlier(tx, confirmed.plan, campaign, replacesUnsent);
            await markSent(tx, confirmed.plan.draft, campaign);
          },
        },
      );
      return data;
    } catch (error) {
      // The count was wrong, so it is not shown again, however long a new one takes.
      if (confirmed && error instanceof Refusal && error.status !== 429)
        await deleteCheck(this.db, id);
      throw error;
    }
  }
}

/** Locks all that the plan depends on, and refuses unless it is the plan that was reviewed. */
async function confirm(
  tx: Transaction,
  read: CompleteDraft,
  design: LetterDesign,
  version?: string,
) {
  // Two drafts of one mailing, sent at once, would each find that nobody has had it yet.
  const lockName = `drafts of ${read.accountId}`;
  await tx.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [lockName]);
  const draft = await lockDraft(tx, read.id);
  if (!isComplete(draft) || !isDeepStrictEqual(requestOf(draft), requestOf(read))) {
    throw new ChangedSinceReview();
  }
  await readListVersion(tx, draft.listId, { hold: true });

  let plan = await planOf(tx, draft, design);
  const retriable = plan.earlier.filter(({ unsent }) => unsent > 0);
  for (const { id } of retriable) await lockDecisions(tx, id);
  // A retry may have come just before the lock.
  if (retriable.length > 0) plan = await planOf(tx, draft, design);

  const check = await findCheck(tx, draft.id, plan.inputs);
  if (!version || version !== versionOf(plan, check)) throw new ChangedSinceReview();
  return { plan, letters: laidOut(check)?.letters };
}

async function replaceEarlier(tx: Transaction, plan: Plan, campaign: Campaign, ofAll: boolean) {
  const ids = plan.earlier
    .filter(({ id, unsent }) => unsent > 0 && (ofAll || id === plan.draft.correctsId))
    .map(({ id }) => id);
  await lockCampaigns(tx, ids);
  const reason = `Replaced by a letter in “${campaign.name}”`;
  for (const id of ids) {
    const record = await beginDecision(tx, id);
    const letters = await replaceUnsentLetters(tx, id, campaign.id, reason);
    if (letters > 0) await record({ kind: 'corrected', letters, detail: `See “${campaign.name}”` });
  }
}

/** The campaign has its own copy of all it needs, so the draft keeps nothing personal. */
async function markSent(tx: Transaction, draft: CompleteDraft, { id: campaignId }: Campaign) {
  await deleteFile(tx, draft.id);
  await deleteCheck(tx, draft.id);
  if (draft.keepsTemplate) await keepDraftTemplate(tx, draft);
  else await deleteDraftTemplate(tx, draft.id);
  await updateDraft(tx, draft, { campaignId, hasFile: false, reading: null, notes: null });
}
