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

      -- Lists that were uploaded in the console, for a campaign that may never be confirmed.
      CREATE TABLE draft_lists (list_id uuid PRIMARY KEY REFERENCES lists ON DELETE CASCADE);

      -- Every accepted email pays for these. Most have one recipient, and so touch only the first,
      -- which also gives a busy address its newest emails without a sort.
      CREATE INDEX emails_to_first ON emails ((lower(envelope_to[1]) COLLATE "C"), id);
      CREATE FUNCTION lower_each(texts text[]) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
        AS 'SELECT ARRAY(SELECT lower(one) FROM unnest(texts) one)';
      CREATE INDEX emails_to_others ON emails USING gin (lower_each(envelope_to[2:]))
        WHERE cardinality(envelope_to) > 1;

      -- From a campaign back to its key. An email carries its own.
      CREATE INDEX idempotency_keys_lasting ON idempotency_keys ((resource_ids[1]))
        WHERE expires_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX idempotency_keys_lasting, emails_to_others, emails_to_first;
      DROP FUNCTION lower_each;
      DROP TABLE draft_lists, admin_guesses, admin_secret;
    `);
  }
}
