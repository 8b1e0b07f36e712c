import type { MigrationInterface, QueryRunner } from 'typeorm';

export class LetterWording1798761609100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE letter_templates
        ADD locale text NOT NULL DEFAULT 'en-US',
        ADD time_zone text NOT NULL DEFAULT 'UTC';
      ALTER TABLE letters ADD printed_at timestamptz;

      -- An import now tells an N that means no from an initial, by its column. Earlier ones did not.
      UPDATE recipients SET meanings = (
        SELECT jsonb_object_agg(key, '{"unclear": "it may or may not mean no: import the list again"}'::jsonb)
        FROM jsonb_each_text(fields) WHERE lower(value) IN ('n', 'f'))
      WHERE meanings IS NULL AND fields @? '$.* ? (@ like_regex "^[nNfF]$")';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE letters DROP printed_at;
      ALTER TABLE letter_templates DROP locale, DROP time_zone;
    `);
  }
}
