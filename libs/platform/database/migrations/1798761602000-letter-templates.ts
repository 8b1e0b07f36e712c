import type { MigrationInterface, QueryRunner } from 'typeorm';

export class LetterTemplates1798761602000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A campaign's frozen design names these rows, so deleting one only hides it.
      CREATE TABLE letter_assets (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        kind text NOT NULL CHECK (kind IN ('letterhead', 'image')),
        name text NOT NULL,
        bytes bytea NOT NULL,
        width double precision NOT NULL CHECK (width > 0),
        height double precision NOT NULL CHECK (height > 0),
        page_count integer NOT NULL CHECK (page_count IN (1, 2)),
        created_at timestamptz NOT NULL DEFAULT now(),
        deleted_at timestamptz
      );
      CREATE INDEX letter_assets_of_account ON letter_assets (account_id, kind, id);

      CREATE TABLE letter_templates (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        name text NOT NULL,
        body text NOT NULL,
        paper text NOT NULL CHECK (paper IN ('us-letter', 'a4')),
        return_address jsonb,
        duplex boolean NOT NULL,
        color boolean NOT NULL,
        use_type text NOT NULL CHECK (use_type IN ('marketing', 'operational')),
        letterhead_id uuid REFERENCES letter_assets,
        image_ids uuid[] NOT NULL,
        fields text[] NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX letter_templates_of_account ON letter_templates (account_id, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE letter_templates, letter_assets');
  }
}
