import type { Change } from '../sql/apply-changes.js';

/** Records with large consequences make a slow commit, which other accounts' changes would wait for. */
const MAX_UNMARKED_WEIGHT_PER_ACCOUNT = 100;

export interface InLine {
  change: Pick<Change, 'id' | 'state'>;
  accountId: string;
  weight?: number;
  /** It was in a group that failed, and may be why. */
  goesAlone?: boolean;
}

export const isMark = ({ change }: InLine) => change.state === undefined;

/**
 * Decides which changes share the next commit. A killed worker leaves an unknown for each row that is
 * marked and not recorded, so a mark waits while there would be more of those than `maxMarked`.
 */
export class ChangeLine<Entry extends InLine> {
  private waiting: Entry[] = [];
  /** The account of each row that is marked and not recorded. */
  private readonly marked = new Map<string, string>();
  private lastWentAlone = false;

  constructor(private readonly maxMarked = Infinity) {}

  add(entry: Entry): void {
    this.waiting.push(entry);
  }

  putBack(entries: Entry[]): void {
    this.waiting.unshift(...entries);
  }

  takeAll(): Entry[] {
    return this.waiting.splice(0);
  }

  /** Call when a mark was applied, and when a record has ended in any way. */
  noteDone(entry: Entry): void {
    if (isMark(entry)) this.marked.set(entry.change.id, entry.accountId);
    else this.marked.delete(entry.change.id);
  }

  /** Empty when nothing can go yet. `lockedOut` are the changes that wait elsewhere for a lock. */
  nextGroup(lockedOut: Entry[]): Entry[] {
    const together = this.select(
      this.waiting.filter(({ goesAlone }) => !goesAlone),
      lockedOut,
    );
    // The two kinds take turns, so that changes which keep failing cannot hold up the rest.
    const alone =
      (together.size === 0 || !this.lastWentAlone) &&
      this.waiting.find((entry) => entry.goesAlone && this.select([entry], lockedOut).size > 0);
    const group = alone ? new Set([alone]) : together;
    this.lastWentAlone = Boolean(alone);
    this.waiting = this.waiting.filter((entry) => !group.has(entry));
    return [...group];
  }

  private select(entries: Entry[], lockedOut: Entry[]): Set<Entry> {
    const group = new Set<Entry>();
    const marked = new Map(this.marked);
    // A statement changes a row only once.
    const rows = new Set<string>();
    const take = (entry: Entry) => {
      group.add(entry);
      rows.add(entry.change.id);
    };
    const weights = new Map<string, number>();
    const fits = ({ accountId, weight = 1 }: Entry) => {
      const before = weights.get(accountId) ?? 0;
      weights.set(accountId, before + weight);
      return before < MAX_UNMARKED_WEIGHT_PER_ACCOUNT;
    };
    for (const entry of entries) {
      if (isMark(entry) || rows.has(entry.change.id)) continue;
      if (marked.delete(entry.change.id) || fits(entry)) take(entry);
    }

    // An account whose rows are locked must leave room for another's mark.
    const wouldTakeAll = ({ accountId }: Entry) =>
      this.maxMarked > 1 &&
      marked.size === this.maxMarked - 1 &&
      lockedOut.some((entry) => entry.accountId === accountId) &&
      [...marked.values()].every((holder) => holder === accountId);
    for (const entry of entries) {
      if (!isMark(entry) || rows.has(entry.change.id)) continue;
      const hasRoom = marked.size < this.maxMarked && !wouldTakeAll(entry);
      if (!hasRoom && !marked.has(entry.change.id)) continue;
      marked.set(entry.change.id, entry.accountId);
      take(entry);
    }
    return group;
  }
}
