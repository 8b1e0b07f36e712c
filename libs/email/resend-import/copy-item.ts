import { hash } from 'node:crypto';
import type { Database, Transaction } from '#platform/database';
import { assertStorable } from '#platform/validation';
import type { Kind, Outcome, Report } from './report.js';
import type { ResendItem } from './resend-api.js';
import { findImported, lockImportsOf, saveImported } from './sql/imported-items.js';

export interface ImportContext {
  db: Database;
  accountId: string;
  report: Report;
  /** Steps that wait until the rest of the list has been copied. */
  afterList: (() => Promise<void>)[];
}

/** How one template, domain or webhook is stored. Its owner refuses what it cannot take. */
export interface ItemCopy<State> {
  kind: Kind;
  name: string;
  source: ResendItem;
  /** The id of one that the account made for itself, and that serves as the copy. */
  findExisting?: (tx: Transaction) => Promise<string | undefined>;
  /** Gives the id that it has here. */
  create: (tx: Transaction) => Promise<string>;
  /** Makes the copy agree with Resend, and changes nothing if it does. */
  update: (tx: Transaction, id: string, state: State) => Promise<void>;
  /** All that a user can change in the copy, locked. Undefined once it is deleted. */
  read: (tx: Transaction, id: string) => Promise<State | undefined>;
}

const hashOf = (value: unknown) => hash('sha256', JSON.stringify(value));

/** The same date in any form that Resend writes, or now. */
export function dateOf(value: unknown): Date {
  const date = new Date(typeof value === 'string' ? value : NaN);
  return date.getTime() > 0 && date < new Date() ? date : new Date();
}

/**
 * Brings an item, or brings it up to date, unless its copy has been changed here since the last time.
 * The copy and the record of it commit together. Gives the copy, unless it was left alone.
 */
export async function copyItem<State>(
  { db, accountId, report }: ImportContext,
  { kind, name, source, findExisting, create, update, read }: ItemCopy<State>,
): Promise<{ id: string; state: State } | undefined> {
  assertStorable(source);
  const sourceHash = hashOf(source);
  const kept = (why: string) => {
    report.check(kind, name, why);
    return { outcome: 'kept' as const, copy: undefined };
  };

  const { outcome, copy } = await db.transaction(async (tx) => {
    await lockImportsOf(tx, accountId);
    const before = await findImported(tx, accountId, kind, source.id);
    if (before) {
      const state = await read(tx, before.localId);
      if (!state) return kept('It was deleted here, and is not brought again.');
      if (hashOf(state) !== before.localHash) {
        return kept(
          sourceHash === before.sourceHash
            ? 'It was changed here, and stays so.'
            : 'It was changed both here and at Resend. The changes at Resend are not brought.',
        );
      }
      await update(tx, before.localId, state);
    }
    const existingId = before?.localId ?? (await findExisting?.(tx));
    const id = existingId ?? (await create(tx));
    const state = (await read(tx, id)) as State;
    const localHash = hashOf(state);
    await saveImported(tx, accountId, kind, source.id, { localId: id, sourceHash, localHash });
    let outcome: Outcome = existingId ? 'unchanged' : 'created';
    if (before && localHash !== before.localHash) outcome = 'updated';
    return { outcome, copy: { id, state } };
  });

  report.counts[kind][outcome]++;
  if (copy && copy.id !== source.id.toLowerCase()) {
    report.check(kind, name, `Its id here is ${copy.id}, not ${source.id}.`);
  }
  return copy;
}
