// What the erasure code of every table's owner has in common.

/** Stored in place of an erased name, reason or reply. */
export const ERASED = 'Erased on request';

/**
 * Erasing is rare, so it scans all of an account's rows. The alternative, an index on each column
 * that can name a person, would slow every write.
 */
export const ERASURE_SCAN_TIMEOUT_MS = 600_000;
