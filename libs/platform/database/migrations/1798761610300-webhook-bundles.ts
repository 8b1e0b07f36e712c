import type { MigrationInterface, QueryRunner } from 'typeorm';

export class WebhookBundles1798761610300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Events that are stored once for all their webhooks. "subscribers" is cleared once each
      -- of those has its rows in webhook_events.
      CREATE TABLE webhook_bundles (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL,
        payload text NOT NULL,
        subscribers jsonb,
        deliveries integer NOT NULL,
        created_at timestamptz NOT NULL
      );
      CREATE INDEX webhook_bundles_of_account ON webhook_bundles (account_id);
      CREATE INDEX webhook_bundles_waiting ON webhook_bundles (account_id, id) WHERE subscribers IS NOT NULL;
      CREATE INDEX webhook_bundles_by_age ON webhook_bundles (created_at);

      -- NOT VALID spares a scan: every existing row has a payload and no bundle.
      ALTER TABLE webhook_events
        ALTER payload DROP NOT NULL,
        ADD bundle_id uuid,
        ADD position integer,
        ADD CONSTRAINT whole_or_bundled CHECK
          ((payload IS NULL) = (bundle_id IS NOT NULL) AND (bundle_id IS NULL) = (position IS NULL)) NOT VALID;
      CREATE INDEX webhook_events_of_bundle ON webhook_events (bundle_id) WHERE bundle_id IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DELETE FROM handovers WHERE id IN (SELECT id FROM webhook_events WHERE bundle_id IS NOT NULL);
      DELETE FROM webhook_events WHERE bundle_id IS NOT NULL;
      ALTER TABLE webhook_events DROP bundle_id, DROP position, ALTER payload SET NOT NULL;
      DROP TABLE webhook_bundles;
    `);
  }
}
