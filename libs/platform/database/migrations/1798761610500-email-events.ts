import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EmailEvents1798761610500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What reports have said about each copy of an email. The key is what makes a repeat harmless.
      -- A recipient is named by its place in the envelope, so that erasure has no address to find here.
      CREATE TABLE email_events (
        email_id uuid NOT NULL,
        place integer NOT NULL,
        round integer NOT NULL,
        kind text NOT NULL CHECK (kind IN ('relayed', 'delayed', 'delivered', 'bounced', 'complained')),
        account_id uuid NOT NULL,
        relay text,
        source text NOT NULL,
        detail text,
        bounce jsonb CHECK ((bounce IS NOT NULL) = (kind = 'bounced')),
        suppresses boolean NOT NULL CHECK (kind IN ('bounced', 'complained') OR NOT suppresses),
        is_dropped boolean NOT NULL,
        is_waiting boolean NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (email_id, place, round, kind)
      );
      CREATE INDEX email_events_waiting ON email_events (email_id) WHERE is_waiting;
      CREATE INDEX email_events_bounced ON email_events (created_at) WHERE kind = 'bounced';

      -- Signs the references that emails carry and reports bring back.
      CREATE TABLE reference_secret (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        secret text NOT NULL
      );
      INSERT INTO reference_secret (secret) VALUES (gen_random_uuid()::text || gen_random_uuid());

      -- NOT VALID, as the old rows met stricter rules and scanning them would keep the table locked.
      ALTER TABLE suppressions
        DROP CONSTRAINT suppressions_origin_check,
        DROP CONSTRAINT bounce_names_its_email,
        ADD CONSTRAINT suppressions_origin_check
          CHECK (origin IN ('bounce', 'complaint', 'manual')) NOT VALID,
        ADD CONSTRAINT manual_names_no_email CHECK (origin <> 'manual' OR source_id IS NULL) NOT VALID;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      UPDATE suppressions SET origin = 'manual', source_id = NULL
      WHERE origin = 'complaint' OR source_id IS NULL;
      ALTER TABLE suppressions
        DROP CONSTRAINT suppressions_origin_check,
        DROP CONSTRAINT manual_names_no_email,
        ADD CONSTRAINT suppressions_origin_check CHECK (origin IN ('bounce', 'manual')),
        ADD CONSTRAINT bounce_names_its_email CHECK ((source_id IS NOT NULL) = (origin = 'bounce'));
      DROP TABLE reference_secret, email_events;
    `);
  }
}
