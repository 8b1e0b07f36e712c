import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AssetRemoval1798761610200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE letter_assets ADD removal_due_at timestamptz');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE letter_assets DROP removal_due_at');
  }
}
