import { MAX_LISTED } from '#paper/tables';
import type { Dedupe, Keys } from '../address/keys.js';
import type { Accepted, ImportedRow, Outcome, Rejected } from './outcome.js';
import type { Reading } from './read-source.js';
import { ImportReport, type SkippedRow } from './report.js';

/** Where an import's rows go. Its calls never overlap. */
export interface Destination {
  /** For each row, whether the destination had it before the import began. */
  holds?(rows: Keys[], by: Dedupe): Promise<boolean[]>;
  take(rows: ImportedRow[], rejected: Rejected[]): Promise<unknown>;
}

/** Sorts every row into the report, and hands over each batch while the next is being read. */
export async function runImport(
  reading: Reading,
  dedupe: Dedupe | null | undefined,
  destination: Destination,
): Promise<ImportReport> {
  const report = new ImportReport();
  report.columns = reading.columns;
  const by = dedupe ?? 'person';
  const seen = new Set<string>();

  async function store(outcomes: Outcome[]): Promise<void> {
    const { accepted, rejected } = sort(outcomes, report);
    const held = await destination.holds?.(
      accepted.map(({ recipient }) => recipient),
      by,
    );
    const kept = accepted.filter(({ recipient }, index) => {
      const known = seen.size;
      seen.add(by === 'person' ? recipient.personKey : recipient.addressKey);
      const repeated = seen.size === known || held?.[index];
      if (repeated) report.duplicates++;
      return !(repeated && dedupe);
    });
    for (const one of kept) noteImported(one, report);
    await destination.take(
      kept.map(({ recipient }) => recipient),
      rejected,
    );
  }

  let storing = Promise.resolve();
  try {
    for await (const outcomes of reading.batches) {
      await storing;
      storing = store(outcomes);
      // Its failure is heard at the next await, which may be some turns of the event loop away.
      storing.catch(() => undefined);
    }
  } finally {
    await storing;
  }
  return report;
}

function sort(outcomes: Outcome[], report: ImportReport) {
  const accepted: Accepted[] = [];
  const rejected: Rejected[] = [];
  for (const outcome of outcomes) {
    if ('ignored' in outcome) list(report.ignoredRows, outcome.row);
    else if ('skipped' in outcome) {
      report.total++;
      skip(report, { row: outcome.row, reason: outcome.skipped });
    } else if ('recipient' in outcome) accepted.push(outcome);
    else {
      rejected.push(outcome);
      list(report.rejected, { row: outcome.row, ...outcome.fault });
    }
  }
  report.total += accepted.length + rejected.length;
  report.rejectedCount += rejected.length;
  return { accepted, rejected };
}

function noteImported(
  { recipient: { row }, repair, warning }: Accepted,
  report: ImportReport,
): void {
  report.imported++;
  if (warning) list(report.warnings, { row, ...warning });
  if (!repair) return;
  report.repairedCount++;
  list(report.repaired, { row, ...repair });
}

function skip(report: ImportReport, row: SkippedRow): void {
  report.skippedCount++;
  list(report.skipped, row);
}

function list<T>(listed: T[], entry: T): void {
  if (listed.length < MAX_LISTED) listed.push(entry);
}
