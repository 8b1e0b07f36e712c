import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Emails1798761600200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What was asked for. Its state is the hand-over with the same id, so bodies are written once.
      -- The tuple target keeps an ordinary message in its row, with no time spent compressing it.
      CREATE TABLE emails (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL,
        request_id uuid NOT NULL,
        idempotency_key text,
        message_id text NOT NULL,
        envelope_from text NOT NULL,
        envelope_to text[] NOT NULL CHECK (cardinality(envelope_to) > 0),
        "from" text NOT NULL,
        "to" text[] NOT NULL,
        cc text[] NOT NULL,
        bcc text[] NOT NULL,
        reply_to text[] NOT NULL,
        subject text NOT NULL,
        html text,
        text text,
        headers json,
        tags json,
        template_id uuid,
        raw bytea,
        attachment_count integer NOT NULL,
        bytes integer NOT NULL,
        resend_on_unknown boolean NOT NULL,
        scheduled_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now()
      ) WITH (toast_tuple_target = 8160);
      -- Uncompressed, so that it can be read a slice at a time.
      ALTER TABLE emails ALTER raw SET STORAGE EXTERNAL;
      CREATE INDEX emails_of_account ON emails (account_id, id);

      CREATE TABLE email_attachments (
        id uuid PRIMARY KEY,
        email_id uuid NOT NULL REFERENCES emails,
        filename text,
        content_type text,
        content_id text,
        content bytea NOT NULL,
        -- Signs its download links.
        secret uuid NOT NULL DEFAULT gen_random_uuid()
      );
      CREATE INDEX email_attachments_of_email ON email_attachments (email_id, id);
      -- Most attachments are compressed already.
      ALTER TABLE email_attachments ALTER content SET STORAGE EXTERNAL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE email_attachments, emails');
  }
}
