import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Suppressions1798761605200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE suppressions (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        email text COLLATE "C" NOT NULL,
        origin text NOT NULL CHECK (origin IN ('bounce', 'manual')),
        source_id uuid,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (account_id, email),
        CONSTRAINT bounce_names_its_email CHECK ((source_id IS NOT NULL) = (origin = 'bounce'))
      );
      CREATE INDEX suppressions_of_account ON suppressions (account_id, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE suppressions');
  }
}
