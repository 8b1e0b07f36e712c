import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Accounts1798761600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE accounts (
        id uuid PRIMARY KEY,
        name text NOT NULL,
        daily_quota integer CHECK (daily_quota >= 0),
        rate_limit integer CHECK (rate_limit > 0),
        on_mismatch text NOT NULL DEFAULT 'replay' CHECK (on_mismatch IN ('replay', 'reject')),
        created_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE api_keys (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        name text NOT NULL,
        token_hash text NOT NULL UNIQUE,
        permission text NOT NULL CHECK (permission IN ('full_access', 'sending_access')),
        domain_id uuid CHECK (domain_id IS NULL OR permission = 'sending_access'),
        created_at timestamptz NOT NULL DEFAULT now(),
        last_used_at timestamptz,
        revoked_at timestamptz
      );
      CREATE INDEX api_keys_of_account ON api_keys (account_id, id);

      -- The quota is copied in with each charge, so that overspending cannot be stored.
      CREATE TABLE quota_usage (
        account_id uuid NOT NULL,
        day date NOT NULL,
        used integer NOT NULL,
        quota integer,
        PRIMARY KEY (account_id, day),
        CONSTRAINT within_quota CHECK (used <= quota)
      );

      -- Unlogged: a crash only refills the buckets.
      CREATE UNLOGGED TABLE rate_buckets (
        account_id uuid PRIMARY KEY,
        tokens double precision NOT NULL,
        granted integer NOT NULL,
        filled_at timestamptz NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE rate_buckets, quota_usage, api_keys, accounts');
  }
}
