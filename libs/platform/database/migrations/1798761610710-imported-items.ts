import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ImportedItems1798761610710 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What an import has brought, so that a repeat undoes no change or deletion made here since.
      -- A suppression has only its id at Resend, and so leaves no address behind.
      CREATE TABLE imported_items (
        account_id uuid NOT NULL REFERENCES accounts,
        kind text NOT NULL CHECK (kind IN ('suppressions', 'templates', 'domains', 'webhooks')),
        source_id text COLLATE "C" NOT NULL,
        local_id uuid,
        source_hash text,
        local_hash text,
        PRIMARY KEY (account_id, kind, source_id),
        CHECK (num_nulls(local_id, source_hash, local_hash) = CASE kind WHEN 'suppressions' THEN 3 ELSE 0 END)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE imported_items');
  }
}
