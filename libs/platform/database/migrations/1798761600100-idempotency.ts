import type { MigrationInterface, QueryRunner } from 'typeorm';

// Accounts are never deleted, so the tables on the hot path skip the foreign key and its row lock.
export class Idempotency1798761600100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Both settings last for one transaction, as a pooler in transaction mode requires.
      CREATE FUNCTION commit_durably(lock_timeout_ms integer) RETURNS boolean LANGUAGE plpgsql AS $$
      BEGIN
        PERFORM set_config('lock_timeout', lock_timeout_ms::text, true);
        IF current_setting('synchronous_commit') = 'off' THEN
          PERFORM set_config('synchronous_commit', 'on', true);
        END IF;
        RETURN true;
      END $$;

      CREATE TABLE idempotency_keys (
        account_id uuid NOT NULL,
        route text COLLATE "C" NOT NULL,
        key text COLLATE "C" NOT NULL,
        fingerprint text NOT NULL,
        request_id uuid NOT NULL,
        resource_ids uuid[] NOT NULL,
        response text,
        created_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz,
        PRIMARY KEY (key, account_id, route)
      );
      CREATE INDEX idempotency_keys_expiry ON idempotency_keys (expires_at) WHERE expires_at IS NOT NULL;

      -- By the request that won, not by key: a key that has expired names something new.
      CREATE TABLE replays (
        request_id uuid NOT NULL,
        mismatch boolean NOT NULL,
        count integer NOT NULL,
        first_at timestamptz NOT NULL,
        last_at timestamptz NOT NULL,
        PRIMARY KEY (request_id, mismatch)
      );

      CREATE TABLE tallies (
        name text NOT NULL,
        hour timestamptz NOT NULL,
        count bigint NOT NULL,
        PRIMARY KEY (name, hour)
      );

      CREATE TABLE paused_channels (
        channel text PRIMARY KEY,
        paused_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE workers (
        id uuid NOT NULL,
        channel text NOT NULL,
        trouble text,
        seen_at timestamptz NOT NULL,
        PRIMARY KEY (id, channel)
      );

      CREATE TABLE handovers (
        id uuid PRIMARY KEY,
        channel text NOT NULL,
        account_id uuid NOT NULL,
        lane uuid NOT NULL,
        state text NOT NULL DEFAULT 'queued' CHECK (state IN
          ('queued', 'claimed', 'handing_over', 'sent', 'failed', 'unknown', 'canceled')),
        attempt integer NOT NULL DEFAULT 0,
        due_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz,
        lease_token uuid,
        lease_until timestamptz,
        mark jsonb,
        mark_token uuid,
        progress jsonb,
        detail text,
        history jsonb NOT NULL DEFAULT '[]',
        updated_at timestamptz NOT NULL DEFAULT now(),
        CONSTRAINT leased_while_held CHECK
          ((lease_until IS NOT NULL) = (state IN ('claimed', 'handing_over'))),
        CONSTRAINT marked_when_handing_over CHECK (state <> 'handing_over' OR mark IS NOT NULL),
        CONSTRAINT unmarked_when_safe_to_send CHECK
          (state NOT IN ('queued', 'claimed', 'canceled') OR (mark IS NULL AND mark_token IS NULL))
      ) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);
      CREATE INDEX handovers_queued ON handovers (channel, lane, due_at) WHERE state = 'queued';
      CREATE INDEX handovers_expiring ON handovers (channel, expires_at)
        WHERE state = 'queued' AND expires_at IS NOT NULL;
      CREATE INDEX handovers_leased ON handovers (channel, lease_until) WHERE lease_until IS NOT NULL;
      CREATE INDEX handovers_troubled ON handovers (state, channel, id)
        WHERE state IN ('unknown', 'failed');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE handovers, workers, paused_channels, tallies, replays, idempotency_keys;
      DROP FUNCTION commit_durably;
    `);
  }
}
