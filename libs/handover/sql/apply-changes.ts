import type { Sql } from '#platform/database';
import type { Addition, AttemptKind, HandoverState } from '../channel.js';
import { MARK_HANDING_OVER } from './mark-handing-over.js';
import { RECORD_OUTCOME } from './record-outcome.js';

/** A mark has `mark`; a record has `state`. */
export interface Change {
  id: string;
  token: string;
  mark?: unknown;
  state?: HandoverState;
  delayMs?: number;
  detail?: string;
  kind?: AttemptKind;
  progress?: unknown;
  blocked?: boolean;
  partlyUnknown?: boolean;
  fitsStatement?: boolean;
}

// Every other change waits meanwhile, so a locked row is soon given up on.
const LOCK_TIMEOUT_MS = 50;

const NO_ADDITION: Addition = { ctes: [], values: [] };

const statement = ({ condition = 'true', ctes }: Addition) => `
  WITH change AS (
    SELECT * FROM ROWS FROM (jsonb_to_recordset($1) AS (
        id uuid, token uuid, mark jsonb, state text, "delayMs" float8, detail text, progress jsonb,
        blocked boolean, "partlyUnknown" boolean, kind text, "fitsStatement" boolean))
      WITH ORDINALITY AS change (id, token, mark, state, "delayMs", detail, progress,
        blocked, "partlyUnknown", kind, "fitsStatement", position)
    WHERE (SELECT commit_durably(${LOCK_TIMEOUT_MS})) AND ${condition}
  ), ${[`marked AS (${MARK_HANDING_OVER})`, `recorded AS (${RECORD_OUTCOME})`, ...ctes].join(', ')}
  SELECT position FROM marked UNION ALL SELECT position FROM recorded`;

// JSON.stringify escapes exactly what jsonb refuses, and a peer's reply may hold any of it.
const UNSTORABLE_OR_BACKSLASH = /\\(?:\\|u0000|ud[89a-f][0-9a-f]{2})/g;

export const toJsonb = (value: unknown) =>
  JSON.stringify(value).replace(UNSTORABLE_OR_BACKSLASH, (escape) =>
    escape === '\\\\' ? escape : '\uFFFD',
  );

/**
 * Marks and records share one commit. Says of each change whether it was applied. No two may be to one
 * row: a statement updates a row once, and would silently drop the second.
 */
export async function applyChanges(
  sql: Sql,
  changes: Change[],
  leaseSeconds: number,
  addition = NO_ADDITION,
): Promise<boolean[]> {
  const rows = await sql.query<{ position: number }>(statement(addition), [
    toJsonb(changes),
    leaseSeconds,
    changes.map(({ id }) => id),
    ...addition.values,
  ]);
  const applied = changes.map(() => false);
  for (const { position } of rows) applied[position - 1] = true;
  return applied;
}
