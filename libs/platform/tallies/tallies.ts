import { Global, Injectable, Module } from '@nestjs/common';
import { Database } from '#platform/database';
import { PeriodicallySaved } from './periodically-saved.js';

const ADD = `
  INSERT INTO tallies
  SELECT key, date_trunc('hour', now(), 'UTC'), value::bigint FROM jsonb_each_text($1) ORDER BY 1
  ON CONFLICT (name, hour) DO UPDATE SET count = tallies.count + excluded.count`;

/** Named counts by the hour, for the console's chart and for metrics. */
@Injectable()
export class Tallies extends PeriodicallySaved<number> {
  /** Everything counted since this process started. */
  readonly totals = new Map<string, number>();

  constructor(private readonly db: Database) {
    super();
  }

  add(name: string, count = 1): void {
    this.unsaved.set(name, (this.unsaved.get(name) ?? 0) + count);
    this.totals.set(name, (this.totals.get(name) ?? 0) + count);
  }

  protected save(counts: Map<string, number>) {
    return this.db.query(ADD, [JSON.stringify(Object.fromEntries(counts))]);
  }
}

@Global()
@Module({ providers: [Tallies], exports: [Tallies] })
export class TalliesModule {}
