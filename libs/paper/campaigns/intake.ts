import type { Intake } from '#paper/letters';
import { ImportReport, type Dedupe, type ListedRow, type SkippedRow } from '#paper/recipients';
import { MAX_LISTED } from '#paper/tables';
import type { CampaignImport } from './campaign-view.js';

/** Chooses a preview's rows a page at a time, as `freezeLetters` chooses a campaign's. */
export class IntakeTally {
  readonly intake: Intake = { total: 0, imported: 0, duplicates: 0, doNotMail: 0, skipped: [] };
  private readonly firstRows = new Map<string, number>();

  constructor(private readonly dedupe: Dedupe | null) {}

  /** Gives the rows that would get a letter. */
  choose(rows: ListedRow[], stopped: boolean[]): ListedRow[] {
    const { intake } = this;
    const chosen = rows.filter((row, index) => {
      if (stopped[index]) {
        intake.doNotMail++;
        return this.skip(row, { reason: 'do_not_mail' });
      }
      const key = this.dedupe === 'address' ? row.addressKey : row.personKey;
      const sameAs = this.firstRows.get(key);
      if (sameAs === undefined) {
        this.firstRows.set(key, row.row);
        return true;
      }
      intake.duplicates++;
      return !this.dedupe || this.skip(row, { reason: 'duplicate', sameAs });
    });
    intake.total += rows.length;
    intake.imported += chosen.length;
    return chosen;
  }

  private skip({ row, recipientId }: ListedRow, why: Omit<SkippedRow, 'row'>): false {
    const { skipped } = this.intake;
    if (skipped.length < MAX_LISTED) skipped.push({ row, ...why, recipientId });
    return false;
  }
}

/** `read` is the report on rows that came with the request, before they became a list. */
export function reportOf(intake: Intake, read: ImportReport | undefined): CampaignImport {
  const skippedCount = intake.total - intake.imported + (read?.skippedCount ?? 0);
  if (!read) return Object.assign(new ImportReport(), intake, { skippedCount });
  const own = intake.skipped.map(({ row, reason, sameAs }) => ({ row, reason, sameAs }));
  const skipped = inRowOrder([...read.skipped, ...own]).slice(0, MAX_LISTED);
  return Object.assign(read, intake, { total: read.total, skipped, skippedCount });
}

export const inRowOrder = (rows: SkippedRow[]) => rows.toSorted((a, b) => a.row - b.row);
