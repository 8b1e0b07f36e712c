import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FieldMeanings1798761609000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE recipients ADD meanings jsonb');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE recipients DROP meanings');
  }
}
