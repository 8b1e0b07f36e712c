import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Campaigns1798761603000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The list and the template may be deleted, so what a campaign needs of them is copied in.
      -- Its status is not stored: it is read from its batches, and so cannot disagree with them.
      CREATE TABLE campaigns (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        name text NOT NULL,
        list_id uuid NOT NULL,
        list_name text NOT NULL,
        template_id uuid NOT NULL,
        design jsonb NOT NULL,
        batch_size integer NOT NULL CHECK (batch_size > 0),
        dedupe text CHECK (dedupe IN ('person', 'address')),
        send_at timestamptz,
        published_at timestamptz,
        announced text CHECK (announced IN ('completed', 'failed')),
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX campaigns_of_account ON campaigns (account_id, id);

      -- sent, failed and canceled count the letters that have a status of their own. The rest
      -- share the state of the batch's hand-over. halt is how the next holder must end it.
      CREATE TABLE batches (
        id uuid PRIMARY KEY REFERENCES handovers DEFERRABLE INITIALLY DEFERRED,
        campaign_id uuid NOT NULL REFERENCES campaigns,
        size integer NOT NULL,
        sent integer NOT NULL DEFAULT 0,
        failed integer NOT NULL DEFAULT 0,
        canceled integer NOT NULL DEFAULT 0,
        rest integer GENERATED ALWAYS AS (size - sent - failed - canceled) STORED CHECK (rest >= 0),
        first_error text,
        delay text,
        halt text CHECK (halt IN ('canceled', 'failed')),
        halt_reason text,
        CONSTRAINT halted_with_reason CHECK ((halt IS NULL) = (halt_reason IS NULL))
      );
      CREATE INDEX batches_of_campaign ON batches (campaign_id, id);

      -- No foreign keys: campaigns and batches are never deleted, and checking half a million rows
      -- one by one would take longer than inserting them.
      CREATE TABLE letters (
        id uuid PRIMARY KEY,
        campaign_id uuid NOT NULL,
        batch_id uuid NOT NULL,
        recipient_id uuid NOT NULL,
        recipient jsonb NOT NULL,
        person_key uuid NOT NULL,
        address_key uuid NOT NULL,
        status text CHECK (status IN ('sent', 'failed', 'canceled')),
        error text,
        reference text,
        generation integer NOT NULL DEFAULT 0,
        earlier_attempts integer NOT NULL DEFAULT 0,
        scans integer NOT NULL DEFAULT 0,
        last_scanned_at timestamptz,
        CONSTRAINT unsent_with_reason CHECK
          ((error IS NOT NULL) = coalesce(status IN ('failed', 'canceled'), false))
      );
      CREATE INDEX letters_of_campaign ON letters (campaign_id, id);
      CREATE INDEX letters_of_batch ON letters (batch_id, id);
      CREATE INDEX letters_scanned ON letters (campaign_id, id) WHERE scans > 0;

      CREATE TABLE qr_codes (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL,
        campaign_id uuid NOT NULL UNIQUE REFERENCES campaigns,
        url text NOT NULL,
        secret text NOT NULL,
        on_letters boolean NOT NULL,
        scans bigint NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX qr_codes_of_account ON qr_codes (account_id, id);

      CREATE TABLE carrier_notes (name text PRIMARY KEY, value text NOT NULL);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE carrier_notes, qr_codes, letters, batches, campaigns');
  }
}
