import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Retention1798761607000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE emails ADD content_removed_at timestamptz;
      ALTER TABLE letters ADD content_removed_at timestamptz;
      ALTER TABLE imports ADD content_removed_at timestamptz;
      ALTER TABLE batches ADD content_removed_at timestamptz;
      CREATE INDEX batches_with_content ON batches (id) WHERE content_removed_at IS NULL;

      -- Retention walks the emails once, in id order. An index of those that still have content
      -- would be simpler, but every accepted email would pay for it, with retention on or off.
      CREATE TABLE retention_cursor (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        email_id uuid NOT NULL
      );
      INSERT INTO retention_cursor (email_id) VALUES ('00000000-0000-0000-0000-000000000000');

      -- Emails whose content must go once they have finished.
      CREATE TABLE pending_removals (
        email_id uuid PRIMARY KEY,
        erasing boolean NOT NULL DEFAULT false,
        of_sender boolean NOT NULL DEFAULT false CHECK (erasing OR NOT of_sender),
        check_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX pending_removals_due ON pending_removals (check_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE pending_removals, retention_cursor;
      ALTER TABLE batches DROP content_removed_at;
      ALTER TABLE imports DROP content_removed_at;
      ALTER TABLE letters DROP content_removed_at;
      ALTER TABLE emails DROP content_removed_at;
    `);
  }
}
