import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AccountRelays1798761608200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE accounts ADD relays text[] CHECK (cardinality(relays) > 0)');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE accounts DROP relays');
  }
}
