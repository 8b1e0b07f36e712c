import { Injectable, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Loop } from '#common';
import { Database } from '#database';

interface Replays {
  request_id: string;
  mismatch: boolean;
  count: number;
  /** Seconds since 1970, which cost far less to write out than dates. */
  first_at: number;
  last_at: number;
}

const ADD = `
  WITH replayed AS (
    INSERT INTO replays (request_id, mismatch, count, first_at, last_at)
    SELECT request_id, mismatch, count, to_timestamp(first_at), to_timestamp(last_at)
    FROM jsonb_to_recordset($1)
      AS given (request_id uuid, mismatch boolean, count integer, first_at float8, last_at float8)
    ORDER BY 1, 2
    ON CONFLICT (request_id, mismatch) DO UPDATE
      SET count = replays.count + excluded.count, last_at = excluded.last_at
  )
  INSERT INTO tallies
  SELECT key, date_trunc('hour', now(), 'UTC'), value::bigint FROM jsonb_each_text($2) ORDER BY 1
  ON CONFLICT (name, hour) DO UPDATE SET count = tallies.count + excluded.count`;

/**
 * Counts for operators, written twice a second so that counting costs a request nothing. A crash can
 * lose the last moment's counts; no decision is ever made from them.
 */
@Injectable()
export class Tallies implements OnModuleInit, BeforeApplicationShutdown {
  /** Everything counted since this process started. */
  readonly totals = new Map<string, number>();
  private counts = new Map<string, number>();
  private replays = new Map<string, Replays>();
  private readonly loop = new Loop('Saving counts', 500, () => this.runOnce());

  constructor(private readonly db: Database) {}

  add(name: string, count = 1): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + count);
    this.totals.set(name, (this.totals.get(name) ?? 0) + count);
  }

  addReplay(requestId: string, mismatch: boolean): void {
    this.add('replay');
    if (mismatch) this.add('mismatch');
    const now = Date.now() / 1000;
    const name = mismatch ? `!${requestId}` : requestId;
    const { count = 0, first_at = now } = this.replays.get(name) ?? {};
    this.replays.set(name, {
      request_id: requestId,
      mismatch,
      count: count + 1,
      first_at,
      last_at: now,
    });
  }

  onModuleInit(): void {
    this.loop.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    await this.runOnce().catch(() => undefined);
  }

  private async runOnce(): Promise<void> {
    if (this.counts.size === 0) return;
    const values = [[...this.replays.values()], Object.fromEntries(this.counts)];
    this.counts = new Map();
    this.replays = new Map();
    await this.db.query(
      ADD,
      values.map((value) => JSON.stringify(value)),
    );
  }
}
