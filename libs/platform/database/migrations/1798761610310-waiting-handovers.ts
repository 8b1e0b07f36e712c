import type { MigrationInterface, QueryRunner } from 'typeorm';

export class WaitingHandovers1798761610310 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- How many leases in a row have run out with neither a mark nor a record.
      ALTER TABLE handovers ADD lapses smallint NOT NULL DEFAULT 0;

      -- A queued row is in exactly one of these: see libs/handover/sql/waiting.ts.
      CREATE INDEX handovers_ready ON handovers (channel, account_id, lane, due_at)
        WHERE state = 'queued' AND due_at <= updated_at AND lapses < 2;
      CREATE INDEX handovers_later
        ON handovers (channel, date_trunc('second', due_at AT TIME ZONE 'UTC'), account_id, due_at)
        WHERE state = 'queued' AND due_at > updated_at;
      CREATE INDEX handovers_suspect ON handovers (channel, account_id, lapses)
        WHERE state = 'queued' AND due_at <= updated_at AND lapses >= 2;
      DROP INDEX handovers_queued;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX handovers_queued ON handovers (channel, lane, due_at) WHERE state = 'queued';
      DROP INDEX handovers_ready, handovers_later, handovers_suspect;
      ALTER TABLE handovers DROP lapses;
    `);
  }
}
