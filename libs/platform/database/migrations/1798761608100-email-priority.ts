import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EmailPriority1798761608100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- NOT VALID checks new rows only. The old ones all hold the default, and scanning them
      -- would keep the table locked.
      ALTER TABLE emails
        ADD priority text NOT NULL DEFAULT 'normal',
        ADD CONSTRAINT emails_priority_check CHECK (priority IN ('high', 'normal', 'bulk')) NOT VALID;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE emails DROP priority');
  }
}
