import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { MailClass } from '#paper/carriers';
import { readCarrierLimits, withinLimits, type FrozenDesign } from '#paper/letters';
import { findStopped, type Recipient } from '#paper/recipients';
import {
  LetterRenderer,
  LetterTemplates,
  likelyPrintTime,
  readsClock,
  type LetterDesign,
} from '#paper/rendering';
import { FairSemaphore, Grouper, runInLane } from '#platform/concurrency';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { invalid, Refusal } from '#platform/errors';
import { liveAccountOf } from '#platform/ids';
import { groupBy } from '#platform/units';

export interface LetterToCheck {
  id: string;
  recipient: Recipient;
  mailClass: MailClass;
  sendAt: Date | null;
}

const uuidOf = (text: string) =>
  hash('sha256', text).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

/** Refuses, before it is stored, a letter that would not be printed. */
@Injectable()
export class LetterChecks {
  /** By account and template, while any letter is being checked. */
  private readonly lines = new Map<
    string,
    { group: Grouper<LetterToCheck, FrozenDesign | Refusal>; letters: number }
  >();
  /** Two groups are enough to fill an account's share of the presses. */
  private readonly turns = new FairSemaphore(Infinity, { perLane: 2 });

  constructor(
    private readonly db: Database,
    private readonly templates: LetterTemplates,
    private readonly renderer: LetterRenderer,
    private readonly settings: Settings,
  ) {}

  /**
   * Gives the template as it is now. Letters that arrive while others are being checked share the next
   * reading of the template and the do-not-mail list, and the next call to a press.
   */
  async withTemplate(accountId: string, templateId: string, letter: LetterToCheck) {
    const name = accountId + templateId;
    const line = this.lines.get(name) ?? {
      group: this.newGroup(accountId, templateId),
      letters: 0,
    };
    this.lines.set(name, line);
    line.letters++;
    try {
      const verdict = await line.group.add(letter);
      if (verdict instanceof Refusal) throw verdict;
      return verdict;
    } finally {
      if (--line.letters === 0) this.lines.delete(name);
    }
  }

  private newGroup(accountId: string, templateId: string) {
    const check = async (letters: LetterToCheck[]) =>
      this.judge(await this.templates.design(accountId, templateId), templateId, letters);
    const lane = liveAccountOf(accountId);
    return new Grouper(
      (letters: LetterToCheck[]) =>
        this.turns.take(lane, () => runInLane(lane, () => check(letters))),
      { maxWeight: 200, halveAbove: 40 },
    );
  }

  /** Gives each letter's frozen design, or its refusal. */
  async judge(design: LetterDesign, templateId: string | null, letters: LetterToCheck[]) {
    const recipients = letters.map(({ recipient }) => recipient);
    const [stopped, limits, layouts] = await Promise.all([
      findStopped(this.db, design, recipients),
      readCarrierLimits(this.db, this.settings.printUrl),
      this.layOut(design, letters),
    ]);
    const faults = new Map(
      layouts
        .flatMap(({ some, layout }) => withinLimits(limits, design, some, layout).faults)
        .map(({ id, reason }) => [id, reason]),
    );
    const frozen: Partial<Record<MailClass, FrozenDesign>> = {};
    return letters.map(({ id, mailClass }, index) => {
      if (stopped[index]) return invalid('to', 'to is on the do-not-mail list', 'do_not_mail');
      const reason = faults.get(id);
      if (reason !== undefined) return new Refusal(422, 'cannot_print', reason);
      return (frozen[mailClass] ??= {
        id: uuidOf(JSON.stringify([templateId, design, mailClass])),
        templateId,
        design,
        mailClass,
        batchSize: this.renderer.lettersPerCall(design),
      });
    });
  }

  /** A body that reads the clock is checked as of each letter's `sendAt`. */
  private async layOut(design: LetterDesign, letters: LetterToCheck[]) {
    const byTime = groupBy(letters, ({ sendAt }) =>
      readsClock(design) ? sendAt?.getTime() : undefined,
    );
    const layouts = [];
    for (const some of byTime.values()) {
      const now = likelyPrintTime(some[0]?.sendAt);
      layouts.push({ some, layout: await this.renderer.check(design, some, { now }) });
    }
    return layouts;
  }
}
