import pRetry from 'p-retry';
import { Grouper } from '#platform/concurrency';
import { isContention, isOutage, type Database } from '#platform/database';
import type { Channel } from '../channel.js';
import { applyChanges, type Change } from '../sql/apply-changes.js';

interface Entry {
  change: Change;
  alongside?: unknown;
}

const isTemporary = (error: unknown) => isOutage(error) || isContention(error);

/**
 * Commits one channel's marks and records in the order given, many to a statement. It waits out a
 * database outage, because an answer that is in hand but unwritten would otherwise become `unknown`.
 */
export class ChangeWriter {
  private readonly abandon = new AbortController();
  private readonly groups = new Grouper(
    (entries: Entry[]) =>
      pRetry(() => this.commit(entries), {
        retries: Infinity,
        minTimeout: 20,
        maxTimeout: 500,
        shouldRetry: ({ error }) => isTemporary(error) && !this.abandon.signal.aborted,
      }),
    { splitOn: (error) => !isTemporary(error) },
  );

  constructor(
    private readonly db: Database,
    private readonly channel: Channel,
    private readonly leaseSeconds: number,
  ) {}

  write(change: Change, alongside?: unknown): Promise<boolean> {
    return this.groups.add({ change, alongside });
  }

  /** From now on an outage fails the write, so that a stopping worker can end. */
  stopRetrying(): void {
    this.abandon.abort();
  }

  private async commit(entries: Entry[]): Promise<boolean[]> {
    const changes = entries.map(({ change }) => change);
    if (entries.every(({ alongside }) => alongside === undefined)) {
      return applyChanges(this.db, changes, this.leaseSeconds);
    }
    const { applied, afterCommit } = await this.db.transaction(
      async (tx) => {
        const applied = await applyChanges(tx, changes, this.leaseSeconds);
        const due = entries.flatMap(({ alongside }, index) =>
          applied[index] && alongside !== undefined ? [alongside] : [],
        );
        const afterCommit =
          due.length > 0 ? await this.channel.recordAlongside?.(tx, due) : undefined;
        return { applied, afterCommit };
      },
      // Rows locked by a frozen worker cannot be taken over, so its locks must not outlast its lease.
      { idleTimeoutMs: this.leaseSeconds * 1000 },
    );
    afterCommit?.();
    return applied;
  }
}
