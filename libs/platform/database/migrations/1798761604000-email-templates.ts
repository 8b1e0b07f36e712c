import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EmailTemplates1798761604000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Edits go to the draft. Emails are made from the published copy alone.
      CREATE TABLE email_templates (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        name text NOT NULL,
        alias text,
        draft jsonb NOT NULL,
        draft_version_id uuid NOT NULL,
        published jsonb,
        published_version_id uuid,
        published_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        CONSTRAINT email_template_alias UNIQUE (account_id, alias),
        CHECK (num_nulls(published, published_version_id, published_at) IN (0, 3))
      );
      CREATE INDEX email_templates_of_account ON email_templates (account_id, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE email_templates');
  }
}
