import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RecipientCounts1798761610900 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What became of the live email that was due in each hour, for delivery, bounce and complaint rates.
      CREATE TABLE recipient_counts (
        hour timestamptz NOT NULL,
        account_id uuid NOT NULL,
        relay text NOT NULL,
        tried bigint NOT NULL,
        delivered bigint NOT NULL,
        bounced bigint NOT NULL,
        complained bigint NOT NULL,
        PRIMARY KEY (hour, account_id, relay)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE recipient_counts');
  }
}
