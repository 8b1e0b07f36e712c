import { Grouper } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import {
  insertRefusals,
  measureStreaks,
  noteAcceptances,
  type Refusal,
  type Streak,
} from './sql/refusals.js';

/** So many unrelated emails meeting one refusal, with none accepted between, are not at fault. */
export const STREAK_LENGTH = 3;

/** Writes down what relays refuse and accept, so that all workers judge by the same evidence. */
export class RefusalLog {
  /** The latest start of an accepted send, by relay and sender. A write for each would cost too much. */
  private accepted = new Map<string, { relay: string; sender: string; startedAt: number }>();
  private readonly refusals = new Grouper((group: Refusal[]) => this.write(group));

  constructor(private readonly db: Sql) {}

  noteAccepted(relay: string, sender: string, startedAt: number): void {
    const key = `${relay} ${sender}`;
    if (startedAt > (this.accepted.get(key)?.startedAt ?? 0))
      this.accepted.set(key, { relay, sender, startedAt });
  }

  noteRefused(refusal: Refusal): Promise<Streak> {
    return this.refusals.add(refusal);
  }

  async saveAcceptances(): Promise<void> {
    const accepted = [...this.accepted.values()];
    if (accepted.length === 0) return;
    this.accepted = new Map();
    const now = performance.now();
    await noteAcceptances(
      this.db,
      accepted.map(({ startedAt, ...rest }) => ({ ...rest, ageMs: now - startedAt })),
    );
  }

  private async write(refusals: Refusal[]): Promise<Streak[]> {
    await this.saveAcceptances();
    await insertRefusals(this.db, refusals);
    return measureStreaks(this.db, refusals, STREAK_LENGTH);
  }
}
