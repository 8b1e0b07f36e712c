import { LRUCache } from 'lru-cache';
import { Grouper } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import { log } from '#platform/logging';
import { groupBy, sumOf } from '#platform/units';
import { FIND_SPENT, GIVE_BACK, TAKE, TAKE_PART } from './sql/daily-use.js';

/** After this long, an account that had used its part asks again. */
const PART_SPENT_MS = 10_000;

interface Ask {
  name: string;
  wanted: number;
}

interface Charge {
  name: string;
  granted: number;
  period: string;
}

export interface Allowance {
  granted: number;
  charges: Charge[];
}

/**
 * A relay's `daily` option: recipients in any 24 hours, counted in Postgres over all workers. One account
 * leaves a tenth of it for any others that have used the relay in that time.
 */
export class DailyLimit {
  isSpent = false;
  private readonly spentParts = new LRUCache<string, true>({ max: 1000, ttl: PART_SPENT_MS });
  // Each row is one lock, for which a statement from every connection would wait in line.
  private readonly ofParts = new Grouper((asks: Ask[]) => this.charge(TAKE_PART, asks));
  private readonly ofRelay = new Grouper((asks: Ask[]) => this.charge(TAKE, asks));

  constructor(
    private readonly db: Sql,
    private readonly relay: string,
    readonly recipients: number,
  ) {}

  isSpentBy(accountId: string): boolean {
    return this.spentParts.has(accountId);
  }

  /**
   * Charged before the send, so that a crash can only waste some of the limit and never pass it.
   * `accountId` is left out where there is only one account.
   */
  async take(wanted: number, accountId?: string): Promise<Allowance> {
    const charges: Charge[] = [];
    // The account's part comes first, or its many asks past that would briefly use up the others' tenth.
    if (accountId) {
      const part = await this.ofParts.add({ name: `${this.relay} ${accountId}`, wanted });
      charges.push(part);
      if (part.granted === 0) {
        this.spentParts.set(accountId, true);
        return { granted: 0, charges };
      }
    }
    const ofRelay = await this.ofRelay.add({
      name: this.relay,
      wanted: charges[0]?.granted ?? wanted,
    });
    if (ofRelay.granted === 0) this.isSpent = true;
    return { granted: ofRelay.granted, charges: [...charges, ofRelay] };
  }

  giveBackUnused({ charges }: Allowance, used: number): void {
    for (const { name, granted, period } of charges.filter(({ granted }) => granted > used)) {
      this.db
        .query(GIVE_BACK, [name, period, granted - used])
        .catch((err: unknown) => log.warn({ err }, 'unused daily allowance not given back'));
    }
  }

  async recheck(): Promise<void> {
    if (!this.isSpent) return;
    this.isSpent = (await this.db.query(FIND_SPENT, [this.relay, this.recipients])).length > 0;
  }

  /** Of what a row grants, the first to ask get all that they want. */
  private async charge(statement: string, asks: Ask[]): Promise<Charge[]> {
    const charges = new Map<Ask, Charge>();
    const charging = [...groupBy(asks, ({ name }) => name)].map(async ([name, ofRow]) => {
      const total = sumOf(ofRow, ({ wanted }) => wanted);
      const values = [name, this.recipients, total];
      const [left] = (await this.db.query<Charge>(statement, values)) as [Charge];
      for (const ask of ofRow) {
        const granted = Math.min(ask.wanted, left.granted);
        charges.set(ask, { ...left, granted });
        left.granted -= granted;
      }
    });
    await Promise.all(charging);
    return asks.map((ask) => charges.get(ask) as Charge);
  }
}
