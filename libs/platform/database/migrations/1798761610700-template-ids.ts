import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TemplateIds1798761610700 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Clients send by a template's id, so each account that imports a template keeps that id.
      ALTER TABLE email_templates DROP CONSTRAINT email_templates_pkey, ADD PRIMARY KEY (account_id, id);
      DROP INDEX email_templates_of_account;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE email_templates DROP CONSTRAINT email_templates_pkey, ADD PRIMARY KEY (id);
      CREATE INDEX email_templates_of_account ON email_templates (account_id, id);
    `);
  }
}
