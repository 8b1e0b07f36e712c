import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Domains1798761605100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE domains (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        name text COLLATE "C" NOT NULL CHECK (name ~ '^[a-z0-9.-]+$'),
        region text NOT NULL,
        status text NOT NULL CHECK (status IN ('not_started', 'pending', 'verified', 'failed')),
        detail text,
        selector text NOT NULL,
        public_key text NOT NULL,
        private_key text NOT NULL,
        pending_since timestamptz,
        next_check_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        CONSTRAINT one_name_per_account UNIQUE (account_id, name),
        CONSTRAINT checked_while_pending CHECK
          (num_nonnulls(pending_since, next_check_at) = CASE status WHEN 'pending' THEN 2 ELSE 0 END)
      );
      -- Any account may add a name, or the first to type it could keep its owner out. One can verify it.
      CREATE UNIQUE INDEX one_owner_per_name ON domains (name) WHERE status = 'verified';
      CREATE INDEX domains_pending ON domains (next_check_at) WHERE status = 'pending';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE domains');
  }
}
