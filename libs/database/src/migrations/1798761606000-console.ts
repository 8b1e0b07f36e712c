import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Console1798761606000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Signed by the password alone, a forged cookie would be a guess that nothing counts.
      CREATE TABLE admin_secret (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        secret text NOT NULL
      );
      INSERT INTO admin_secret (secret) VALUES (gen_random_uuid()::text || gen_random_uuid());

      CREATE UNLOGGED TABLE admin_guesses (
        source text PRIMARY KEY,
        wrong integer NOT NULL,
        until timestamptz NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE admin_guesses, admin_secret');
  }
}
