import type { Database } from '#platform/database';
import type { ErasureReport } from './erasure.dto.js';

/** One erasure under way. Each step adds to the report. */
export interface Job {
  db: Database;
  accountId: string;
  report: ErasureReport;
}

/** Erasing is rare, so it reads all of an account's rows rather than have every write keep indexes. */
export const SEARCH_TIMEOUT_MS = 600_000;
