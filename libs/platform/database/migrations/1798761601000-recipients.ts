import type { MigrationInterface, QueryRunner } from 'typeorm';

const ADDRESS_COLUMNS = `
  name text NOT NULL,
  company text,
  address_line1 text NOT NULL CHECK (address_line1 <> ''),
  address_line2 text,
  city text NOT NULL,
  state text,
  postal_code text NOT NULL,
  country text NOT NULL CHECK (length(country) = 2)`;

export class Recipients1798761601000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Whoever changes a list's recipients holds its row, which keeps the count and dedupe exact.
      CREATE TABLE lists (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL REFERENCES accounts,
        name text NOT NULL,
        recipient_count integer NOT NULL DEFAULT 0 CHECK (recipient_count >= 0),
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX lists_of_account ON lists (account_id, id);

      CREATE TABLE recipients (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL,
        list_id uuid NOT NULL REFERENCES lists ON DELETE CASCADE,
        ${ADDRESS_COLUMNS},
        fields jsonb NOT NULL,
        address_key uuid NOT NULL,
        person_key uuid NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        CONSTRAINT addressed_to_someone CHECK (name <> '' OR company IS NOT NULL)
      );
      CREATE INDEX recipients_of_list ON recipients (list_id, id);
      CREATE INDEX recipients_of_account ON recipients (account_id, id);
      CREATE INDEX recipients_by_key ON recipients (list_id, address_key, person_key);

      CREATE TABLE imports (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL,
        list_id uuid NOT NULL REFERENCES lists ON DELETE CASCADE,
        filename text,
        headers text[] NOT NULL,
        total integer NOT NULL,
        imported integer NOT NULL,
        duplicates integer NOT NULL,
        rejected_count integer NOT NULL,
        repaired_count integer NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX imports_of_list ON imports (list_id, id);

      -- Deferred, because an import's own row is written last, with its counts.
      CREATE TABLE rejected_rows (
        import_id uuid NOT NULL REFERENCES imports ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
        number integer NOT NULL,
        message text NOT NULL,
        cells jsonb NOT NULL,
        PRIMARY KEY (import_id, number)
      );

      -- match_key is a person key, or an address key to stop everyone at the address.
      CREATE TABLE do_not_mail (
        id uuid PRIMARY KEY,
        account_id uuid NOT NULL,
        scope text NOT NULL CHECK (scope IN ('person', 'address')),
        match_key uuid NOT NULL,
        ${ADDRESS_COLUMNS},
        reason text,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (account_id, match_key)
      );
      CREATE INDEX do_not_mail_of_account ON do_not_mail (account_id, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE do_not_mail, rejected_rows, imports, recipients, lists');
  }
}
