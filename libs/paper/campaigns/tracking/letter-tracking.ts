import { Injectable } from '@nestjs/common';
import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional, IsString, MaxLength } from 'class-validator';
import { isDeepStrictEqual } from 'node:util';
import { isScan, type TrackingEvent, type TrackingReport } from '#paper/carriers';
import {
  findTracked,
  letterEventData,
  settleQuota,
  storeTracked,
  type LetterRow,
  type Tracked,
} from '#paper/letters';
import { changeReturnReason, listReturnedAddress } from '#paper/recipients';
import { Database, type Transaction } from '#platform/database';
import { Refusal } from '#platform/errors';
import { isTestAccount } from '#platform/ids';
import { validated } from '#platform/validation';
import { WebhookEvents, type NewEvent } from '#webhooks';
import { closeIfResolved, LetterActions } from '../letter-actions.js';
import { Letters } from '../letters.js';
import { applyReport, applyReturn } from './apply-report.js';

export class ReturnedDto {
  @ApiPropertyOptional({ type: String, nullable: true, example: 'Moved, left no address' })
  @IsOptional()
  @MaxLength(500)
  @IsString()
  reason?: string | null;
}

export type TrackingOutcome = 'recorded' | 'repeated' | 'outdated' | 'unmatched';

type Stored = NonNullable<Awaited<ReturnType<typeof findTracked>>>;

interface Change {
  after: Tracked;
  added: TrackingEvent[];
}

/** An erased letter keeps what happened and when, but nothing that says where. */
const withoutPlaces = (report: TrackingReport): TrackingReport => ({
  ...report,
  trackingNumber: null,
  events: report.events.map((event) => ({ ...event, location: null, detail: null })),
});

/** What becomes known of a letter after the hand-over, from its carrier or from a person. */
@Injectable()
export class LetterTracking {
  constructor(
    private readonly db: Database,
    private readonly letters: Letters,
    private readonly actions: LetterActions,
    private readonly events: WebhookEvents,
  ) {}

  /** Resolves once it is committed. A repeat changes nothing. */
  async take(report: TrackingReport): Promise<TrackingOutcome> {
    const { about } = report;
    const seen = about && (await findTracked(this.db, about.id));
    if (!seen || isTestAccount(seen.accountId)) return 'unmatched';

    let outcome: TrackingOutcome = 'outdated';
    await this.change(seen.accountId, about.id, (before) => {
      // The letter has been sent again since, or the carrier has a second piece under its name.
      if (before?.generation !== about.generation) return undefined;
      if ((before.carrierId ?? report.carrierId) !== report.carrierId) return undefined;
      const change = applyReport(before, before.isErased ? withoutPlaces(report) : report);
      outcome = isDeepStrictEqual(change.after, { ...before }) ? 'repeated' : 'recorded';
      return change;
    });
    return outcome;
  }

  /** A repeat changes only the reason, if it gives one. */
  async markReturned(accountId: string, id: string, input: unknown) {
    const reason = validated(ReturnedDto, input ?? {}).reason?.trim() || null;
    await this.change(accountId, id, (before, { status }) => {
      if (before && (status === 'sent' || status === 'unknown')) {
        return { after: applyReturn(before, reason), added: [] };
      }
      const message = `Only a letter that is sent or unknown can have come back, and this one is ${status}`;
      throw new Refusal(409, 'conflict', message);
    });
    return this.letters.get(accountId, id);
  }

  private async change(
    accountId: string,
    id: string,
    changeOf: (before: Stored | undefined, letter: LetterRow) => Change | undefined,
  ): Promise<void> {
    let afterCommit: (() => void) | undefined;
    await this.actions.decide(accountId, id, async (tx, letter) => {
      const before = await findTracked(tx, id);
      const change = changeOf(before, letter);
      if (!before || !change || !letter.batchId) return;
      await storeTracked(tx, id, before, change.after);
      await closeIfResolved(tx, accountId, letter.batchId);
      await this.noteReturn(tx, letter, before, change.after);
      afterCommit = await this.events.store(tx, await this.eventsOf(tx, letter, before, change));
      // A failed letter that turns out to have gone is charged here, where a full quota cannot refuse the news.
      if (change.after.ownStatus === before.ownStatus) return;
      await settleQuota(
        tx,
        letter.campaignId ? { batchIds: [letter.batchId] } : { letterIds: [id] },
      );
    });
    afterCommit?.();
  }

  private async noteReturn(tx: Transaction, letter: LetterRow, before: Stored, after: Tracked) {
    const { returnedAt, returnReason: reason } = after;
    if (!returnedAt || before.isErased) return;
    const { id: letterId, recipient } = letter;
    const given = { accountId: before.accountId, letterId, recipient, reason, returnedAt };
    if (!before.returnedAt) await listReturnedAddress(tx, given);
    else if (reason !== before.returnReason) await changeReturnReason(tx, given);
  }

  private async eventsOf(tx: Transaction, letter: LetterRow, before: Stored, change: Change) {
    const { returnedAt, ownStatus } = change.after;
    const scans = change.added.filter(isScan).filter(({ type }) => type !== 'returned');
    const types = scans.map(({ type }): NewEvent['type'] => `letter.${type}`);
    // Only once, whoever tells of it first.
    if (returnedAt && !before.returnedAt) types.push('letter.returned');
    // A single letter's endings are announced anyway. A campaign's may have been announced already.
    const hasStopped = ownStatus === 'failed' || ownStatus === 'canceled';
    if (letter.campaignId && hasStopped && ownStatus !== before.ownStatus) {
      types.push(`letter.${ownStatus}`);
    }
    if (types.length === 0) return [];
    const { accountId } = before;
    const data = letterEventData(await this.letters.get(accountId, letter.id, tx));
    return types.map((type): NewEvent => ({ accountId, type, data }));
  }
}
