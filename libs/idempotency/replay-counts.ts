import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';
import { isTestAccount } from '#platform/ids';
import { PeriodicallySaved, Tallies } from '#platform/tallies';

interface Replays {
  request_id: string;
  mismatch: boolean;
  count: number;
  /** Seconds since 1970, which cost far less to write out than dates. */
  first_at: number;
  last_at: number;
}

const ADD = `
  INSERT INTO replays (request_id, mismatch, count, first_at, last_at)
  SELECT request_id, mismatch, count, to_timestamp(first_at), to_timestamp(last_at)
  FROM jsonb_to_recordset($1)
    AS given (request_id uuid, mismatch boolean, count integer, first_at float8, last_at float8)
  ORDER BY 1, 2
  ON CONFLICT (request_id, mismatch) DO UPDATE
  SET count = replays.count + excluded.count, last_at = excluded.last_at`;

/** How often each request was replayed, for its timeline in the console. */
@Injectable()
export class ReplayCounts extends PeriodicallySaved<Replays> {
  constructor(
    private readonly db: Database,
    private readonly tallies: Tallies,
  ) {
    super();
  }

  add(accountId: string, requestId: string, mismatch: boolean): void {
    const isTest = isTestAccount(accountId);
    this.tallies.add(isTest ? 'test-replay' : 'replay');
    if (mismatch) this.tallies.add(isTest ? 'test-mismatch' : 'mismatch');
    const now = Date.now() / 1000;
    const name = mismatch ? `!${requestId}` : requestId;
    const { count = 0, first_at = now } = this.unsaved.get(name) ?? {};
    this.unsaved.set(name, {
      request_id: requestId,
      mismatch,
      count: count + 1,
      first_at,
      last_at: now,
    });
  }

  protected save(counts: Map<string, Replays>) {
    return this.db.query(ADD, [JSON.stringify([...counts.values()])]);
  }
}
