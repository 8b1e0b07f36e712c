import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  eraseAddressFromEvents,
  eraseEmails,
  findEmailsNaming,
  isAuthorOfAny,
} from '#email/messages';
import { eraseExpiredKeys } from '#idempotency';
import {
  countLettersHolding,
  eraseDraftChecks,
  eraseDraftFiles,
  eraseFromLetterFields,
  eraseLetters,
  findLettersTo,
} from '#paper/campaigns';
import { eraseLeftOutRows } from '#paper/letters';
import {
  eraseFromDoNotMail,
  eraseFromLists,
  eraseFromRecipientFields,
  eraseRejectedRows,
} from '#paper/recipients';
import { FairShare } from '#platform/concurrency';
import { Database } from '#platform/database';
import { Refusal } from '#platform/errors';
import { withTestAccount } from '#platform/ids';
import { sumOf } from '#platform/units';
import { countKept, previewErasure } from './erasure-preview.js';
import { addCounts, authorWarning, notesOn, type Counts } from './erasure-report.js';
import { readErasure, type ErasureRequest } from './erasure-request.js';
import { ErasureReport } from './erasure.dto.js';

const HANDOVER_WAIT_MS = 2000;
const TURN_WAIT_MS = 120_000;

/** What one commit erased, and the messages that it left because they are being handed over. */
interface ErasureCommit {
  counts: Partial<Counts>;
  handingOver: string[];
}

/**
 * A worker that is handing a message over will store its outcome, address and all, so the message
 * is erased only after that. Adds to `report`, and gives the number that did not finish in time.
 */
async function eraseAfterHandovers(
  groups: AsyncIterable<string[]>,
  report: ErasureReport,
  erase: (ids: string[]) => Promise<ErasureCommit[]>,
): Promise<number> {
  const attempt = async (some: string[]) => {
    const commits = await erase(some);
    for (const { counts } of commits) addCounts(report, counts);
    return commits.flatMap(({ handingOver }) => handingOver);
  };
  // The groups are kept apart, as each is what one commit can take.
  const attemptEach = async (all: AsyncIterable<string[]> | string[][]) => {
    const left: string[][] = [];
    for await (const ids of all) {
      const handingOver = await attempt(ids);
      if (handingOver.length > 0) left.push(handingOver);
    }
    return left;
  };
  let left = await attemptEach(groups);
  for (const deadline = Date.now() + HANDOVER_WAIT_MS; left.length > 0 && Date.now() < deadline;) {
    await sleep(100);
    left = await attemptEach(left);
  }
  return sumOf(left, ({ length }) => length);
}

function unconfirmed(preview: ErasureReport): Refusal {
  const message = `Nothing was erased. ${authorWarning(preview)} If that is meant, repeat this with \`confirm\`.`;
  return new Refusal(409, 'confirmation_required', message, { field: 'confirm', details: preview });
}

/** Removes one person from an account and its test mail. A repeat is safe, and finishes a broken run. */
@Injectable()
export class Erasure {
  /** One at a time for each account: they scan the same rows, and would fill its share of the pool. */
  private readonly turns = new FairShare({ size: 1, guaranteed: 1, waitMs: TURN_WAIT_MS });

  constructor(private readonly db: Database) {}

  async erase(accountId: string, input: unknown): Promise<ErasureReport> {
    const request = readErasure(input);
    const accountIds = withTestAccount(accountId);
    return this.turns.run(accountId, () =>
      request.dryRun ? this.preview(accountIds, request) : this.carryOut(accountIds, request),
    );
  }

  private async preview(accountIds: string[], request: ErasureRequest): Promise<ErasureReport> {
    const report = new ErasureReport();
    for (const id of accountIds) await previewErasure(this.db, id, request, report);
    return Object.assign(report, { notes: notesOn(report) });
  }

  private async carryOut(accountIds: string[], request: ErasureRequest): Promise<ErasureReport> {
    const { address, confirm } = request;
    for (const id of accountIds) {
      if (address && !confirm && (await isAuthorOfAny(this.db, id, address)))
        throw unconfirmed(await this.preview(accountIds, request));
    }

    const report = new ErasureReport();
    let unfinished = 0;
    for (const id of accountIds) unfinished += await this.eraseIn(id, request, report);
    if (unfinished === 0) return Object.assign(report, { notes: notesOn(report) });
    const message = `Not finished: ${unfinished} of this person's messages are being handed over just now. The rest is erased. Repeat the request.`;
    throw new Refusal(503, 'erasure_unfinished', message, { retryAfterSeconds: 5 });
  }

  /** Adds to `report`, and gives the number of messages that are left. */
  private async eraseIn(
    accountId: string,
    { address, postal, confirm, includeShared, isTheirRow }: ErasureRequest,
    report: ErasureReport,
  ): Promise<number> {
    const { db } = this;
    let unfinished = 0;
    // Before the lists, or reading a draft's file again could put the person back on one.
    await eraseDraftFiles(db, accountId);
    if (postal) {
      // Lists come first, so that no new campaign takes the person from one meanwhile.
      report.recipients += await eraseFromLists(db, accountId, postal);
      report.doNotMailKept += await eraseFromDoNotMail(db, accountId, postal);
      const letters = findLettersTo(db, accountId, postal);
      unfinished += await eraseAfterHandovers(letters, report, (ids) =>
        eraseLetters(db, accountId, ids),
      );
    }
    if (address) {
      // An email from the person may have come since the check, and nobody has confirmed erasing it.
      const emails = findEmailsNaming(db, accountId, address, { withAuthored: confirm });
      unfinished += await eraseAfterHandovers(emails, report, async (ids) => [
        await eraseEmails(db, accountId, { address, includeShared }, ids),
      ]);
      await eraseAddressFromEvents(db, accountId, address);
      const { spellings } = address;
      report.recipients += await eraseFromRecipientFields(db, accountId, spellings);
      report.letters += await eraseFromLetterFields(db, accountId, spellings);
      const { final, open } = await countLettersHolding(db, accountId, spellings);
      report.lettersKept += final + open;
      const eraseKeys = (keys: string[]) => eraseExpiredKeys(db, accountId, keys);
      addCounts(report, await countKept(db, accountId, address, eraseKeys));
    }
    report.rejectedRows += await eraseRejectedRows(db, accountId, isTheirRow);
    report.leftOutRows += await eraseLeftOutRows(db, accountId, isTheirRow);
    await eraseDraftChecks(db, accountId);
    return unfinished;
  }
}
