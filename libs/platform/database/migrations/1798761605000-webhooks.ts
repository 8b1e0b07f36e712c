import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Webhooks1798761605000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A deleted webhook keeps its row, so that deleting one can never fail a commit that stores its event.
      CREATE TABLE webhooks (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        endpoint text NOT NULL,
        events text[] NOT NULL CHECK (cardinality(events) > 0),
        status text NOT NULL CHECK (status IN ('enabled', 'disabled', 'deleted')),
        signing_secret text NOT NULL,
        previous_secret text,
        rotated_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        CONSTRAINT rotated_with_previous CHECK ((previous_secret IS NULL) = (rotated_at IS NULL))
      );
      CREATE INDEX webhooks_of_account ON webhooks (account_id, id);

      -- One row for each webhook that hears of a change. Its id is that of its hand-over.
      CREATE TABLE webhook_events (
        id uuid PRIMARY KEY,
        webhook_id uuid NOT NULL,
        type text NOT NULL,
        payload text NOT NULL,
        created_at timestamptz NOT NULL
      );
      CREATE INDEX webhook_events_of_webhook ON webhook_events (webhook_id, id);
      CREATE INDEX webhook_events_by_age ON webhook_events (created_at);

      CREATE TABLE webhook_attempts (
        id uuid NOT NULL,
        event_id uuid NOT NULL REFERENCES webhook_events ON DELETE CASCADE,
        http_status_code integer NOT NULL,
        response text NOT NULL,
        sent_at timestamptz NOT NULL,
        PRIMARY KEY (event_id, id)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE webhook_attempts, webhook_events, webhooks');
  }
}
