import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ExpiryIndexes1798761610320 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX replays_by_age ON replays (last_at);
      CREATE INDEX quota_usage_by_day ON quota_usage (day);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX replays_by_age, quota_usage_by_day');
  }
}
