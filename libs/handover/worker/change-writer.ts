import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { isContention, isOutage, type Database, type Sql } from '#platform/database';
import type { Channel } from '../channel.js';
import { applyChanges, type Change } from '../sql/apply-changes.js';
import { findLocked } from '../sql/find-locked.js';
import { ChangeLine, isMark, type InLine } from './change-line.js';

const LOCK_RECHECK_MS = 200;

export interface Write {
  change: Change;
  accountId: string;
  alongside?: unknown;
  weight?: number;
}

interface Entry extends Write, Pick<InLine, 'goesAlone'> {
  resolve: (applied: boolean) => void;
  reject: (error: unknown) => void;
}

const idsOf = (entries: Entry[]) => entries.map(({ change }) => change.id);
const needsTransaction = (entry: Entry) =>
  entry.alongside !== undefined && !entry.change.fitsStatement;

/**
 * Commits a line of marks and records, many to a statement. It waits out a database outage, because
 * an answer that is in hand but unwritten would otherwise become `unknown`. A change that meets a lock
 * steps out of line until the lock is gone, and the rest go on.
 */
export class ChangeWriter {
  private readonly line: ChangeLine<Entry>;
  private lockedOut: Entry[] = [];
  private isWriting = false;
  private isWatchingLocks = false;
  private isRetrying = true;

  constructor(
    private readonly db: Database,
    private readonly channel: Channel,
    private readonly leaseSeconds: number,
    /** Between commits, so that more changes share each. A change that finds the line idle does not wait. */
    private readonly restMs = 0,
  ) {
    this.line = new ChangeLine(channel.capacity.marked);
  }

  write({ change, accountId, alongside, weight }: Write): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.line.add({ change, accountId, alongside, weight, resolve, reject });
      this.wake();
    });
  }

  /** From now on an outage or a lock fails the write, so that a stopping worker can end. */
  stopRetrying(): void {
    this.isRetrying = false;
  }

  private wake(): void {
    if (this.isWriting) return;
    this.isWriting = true;
    setImmediate(() => void this.writeAll());
  }

  private async writeAll(): Promise<void> {
    for (let group; (group = this.line.nextGroup(this.lockedOut)).length > 0;) {
      try {
        this.answer(group, await this.commitThroughOutage(group));
      } catch (error) {
        await this.isolate(group, error);
      }
      if (this.restMs > 0) await sleep(this.restMs);
    }
    this.isWriting = false;
  }

  private answer(group: Entry[], applied: boolean[]): void {
    // If the addition's condition failed, the statement did nothing.
    const mayBeVetoed = group.some(({ change }, index) => change.fitsStatement && !applied[index]);
    const again: Entry[] = [];
    for (const [index, entry] of group.entries()) {
      const isApplied = applied[index] === true;
      if (!isApplied && mayBeVetoed)
        again.push({ ...entry, change: { ...entry.change, fitsStatement: false } });
      else {
        if (isApplied || !isMark(entry)) this.line.noteDone(entry);
        entry.resolve(isApplied);
      }
    }
    this.line.putBack(again);
  }

  /** Finds which changes of a group that failed are the cause, and puts the others back in line. */
  private async isolate(group: Entry[], error: unknown): Promise<void> {
    const mayWait = isContention(error) && this.isRetrying;
    const locked = mayWait ? await this.lockedAmong(group) : new Set();
    if (locked.size > 0) {
      this.line.putBack(group.filter(({ change }) => !locked.has(change.id)));
      this.lockOut(group.filter(({ change }) => locked.has(change.id)));
    } else if (group.length > 1 && !isOutage(error)) {
      this.line.putBack(group.map((entry) => ({ ...entry, goesAlone: true })));
    } else if (mayWait) {
      // The lock is on something that is stored alongside, and only trying again shows when it is gone.
      this.lockOut(group.map((entry) => ({ ...entry, goesAlone: true })));
    } else {
      // An outage fails a write only while stopping, and each later group would take as long to fail.
      for (const entry of isOutage(error) ? [...group, ...this.line.takeAll()] : group) {
        if (!isMark(entry)) this.line.noteDone(entry);
        entry.reject(error);
      }
    }
  }

  private lockOut(entries: Entry[]): void {
    this.lockedOut.push(...entries);
    if (!this.isWatchingLocks) void this.watchLocks();
  }

  private async watchLocks(): Promise<void> {
    this.isWatchingLocks = true;
    while (this.lockedOut.length > 0) {
      await sleep(LOCK_RECHECK_MS);
      const checked = [...this.lockedOut];
      const locked = this.isRetrying ? await this.lockedAmong(checked) : new Set();
      const freed = new Set(checked.filter(({ change }) => !locked.has(change.id)));
      this.lockedOut = this.lockedOut.filter((entry) => !freed.has(entry));
      for (const entry of freed) this.line.add(entry);
      this.wake();
    }
    this.isWatchingLocks = false;
  }

  /** If Postgres cannot say, the next commit finds out why. */
  private lockedAmong(entries: Entry[]): Promise<Set<string>> {
    return findLocked(this.db, idsOf(entries)).catch(() => new Set());
  }

  private commitThroughOutage(group: Entry[]): Promise<boolean[]> {
    return pRetry(() => this.commit(group), {
      retries: Infinity,
      minTimeout: 20,
      maxTimeout: 500,
      shouldRetry: ({ error }) => isOutage(error) && this.isRetrying,
    });
  }

  private async commit(group: Entry[]): Promise<boolean[]> {
    const fitting = group.filter(({ change }) => change.fitsStatement);
    const addition =
      fitting.length > 0
        ? this.channel.addToStatement?.(fitting.map(({ alongside }) => alongside))
        : undefined;
    const changes = group.map(({ change }) => change);
    const apply = (sql: Sql) => applyChanges(sql, changes, this.leaseSeconds, addition);
    const applied = await (group.some(needsTransaction)
      ? this.inTransaction(group, apply)
      : apply(this.db.prepared));
    addition?.afterCommit?.(new Set(idsOf(group.filter((_, index) => applied[index]))));
    return applied;
  }

  private async inTransaction(group: Entry[], apply: (sql: Sql) => Promise<boolean[]>) {
    const { channel, leaseSeconds } = this;
    const { applied, afterCommit } = await this.db.transaction(
      async (tx) => {
        const applied = await apply(tx.prepared);
        const due = group.flatMap((entry, index) =>
          applied[index] && needsTransaction(entry) ? [entry.alongside] : [],
        );
        const afterCommit = due.length > 0 ? await channel.recordAlongside?.(tx, due) : undefined;
        return { applied, afterCommit };
      },
      // Rows locked by a frozen worker cannot be taken over, so its locks must not outlast its lease.
      { idleTimeoutMs: leaseSeconds * 1000 },
    );
    afterCommit?.();
    return applied;
  }
}
