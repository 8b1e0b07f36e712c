import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Relays1798761608000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- first_due_at is set when due_at is first put off. A blocked row waits through no fault of its own.
      ALTER TABLE handovers
        ADD first_due_at timestamptz,
        ADD blocked boolean NOT NULL DEFAULT false,
        ADD partly_unknown boolean NOT NULL DEFAULT false;
      CREATE INDEX handovers_put_off ON handovers (channel, first_due_at)
        WHERE state = 'queued' AND first_due_at IS NOT NULL;
      CREATE INDEX handovers_blocked ON handovers (channel, account_id, first_due_at)
        WHERE state = 'queued' AND blocked;
      CREATE INDEX handovers_partly_unknown ON handovers (channel, id) WHERE partly_unknown;

      ALTER TABLE workers ADD peers jsonb NOT NULL DEFAULT '[]';

      -- The last booked send, and the rate that throttling has taught. Unlogged: both are soon found again.
      CREATE UNLOGGED TABLE relay_paces (
        relay text PRIMARY KEY,
        starts_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        recipients integer NOT NULL DEFAULT 0,
        learned_rate double precision NOT NULL DEFAULT 0,
        is_confirmed boolean NOT NULL DEFAULT false,
        learned_at timestamptz NOT NULL DEFAULT now()
      );

      -- Recipients in each ten minutes of the last day. One row, so that one lock keeps the sum exact.
      CREATE TABLE relay_usage (
        relay text PRIMARY KEY,
        by_period jsonb NOT NULL,
        granted integer NOT NULL
      );

      -- The last refusal of each email that may not have been its fault, kept for a day.
      -- sender, wording and likeness are hashes: they are only compared, and could name people.
      CREATE TABLE relay_refusals (
        email_id uuid NOT NULL,
        relay text NOT NULL,
        sender uuid NOT NULL,
        wording uuid NOT NULL,
        likeness uuid NOT NULL,
        refused_at timestamptz NOT NULL,
        is_repeat boolean NOT NULL DEFAULT false,
        any_accepted_since boolean NOT NULL DEFAULT false,
        sender_accepted_since boolean NOT NULL DEFAULT false,
        -- Unlike any_accepted_since, it outlasts the same refusal coming again.
        others_accepted boolean NOT NULL DEFAULT false,
        excused boolean NOT NULL DEFAULT false,
        may_need_reopening boolean NOT NULL DEFAULT false CHECK (excused OR NOT may_need_reopening),
        PRIMARY KEY (email_id, relay)
      );
      CREATE INDEX relay_refusals_unanswered ON relay_refusals (relay, wording) WHERE NOT any_accepted_since;
      CREATE INDEX relay_refusals_of_sender ON relay_refusals (relay, sender) WHERE NOT sender_accepted_since;
      CREATE INDEX relay_refusals_excused ON relay_refusals (relay, wording, refused_at) WHERE excused;
      CREATE INDEX relay_refusals_to_reopen ON relay_refusals (refused_at) WHERE may_need_reopening;
      CREATE INDEX relay_refusals_by_age ON relay_refusals (refused_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE relay_refusals, relay_usage, relay_paces;
      ALTER TABLE workers DROP peers;
      ALTER TABLE handovers DROP first_due_at, DROP blocked, DROP partly_unknown;
    `);
  }
}
