import type { MigrationInterface, QueryRunner } from 'typeorm';

export class DoNotMailMatching1798761609300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- With the key first, a look-up by key has no other index to choose, whatever the statistics.
      ALTER TABLE do_not_mail
        ADD applies_to text NOT NULL DEFAULT 'all' CHECK (applies_to IN ('all', 'marketing')),
        ADD erased boolean NOT NULL DEFAULT false,
        DROP CONSTRAINT do_not_mail_account_id_match_key_key,
        ADD UNIQUE (match_key, account_id);
      -- Without a default, an API of the last release cannot add an entry that has no look-up keys.
      ALTER TABLE do_not_mail ALTER applies_to DROP DEFAULT;
      UPDATE do_not_mail SET erased = true WHERE address_line1 = 'Erased on request' AND city = '';
      CREATE INDEX do_not_mail_by_scope ON do_not_mail (account_id, scope, applies_to);
      CREATE INDEX do_not_mail_erased ON do_not_mail (account_id) WHERE erased;

      -- Hashes of the account with parts of an entry's address and name. An erased entry has none.
      CREATE TABLE do_not_mail_keys (
        key uuid NOT NULL,
        entry_id uuid NOT NULL REFERENCES do_not_mail ON DELETE CASCADE,
        PRIMARY KEY (key, entry_id)
      );
      CREATE INDEX do_not_mail_keys_of_entry ON do_not_mail_keys (entry_id);

      -- The row of the file or request that a recipient was imported from.
      ALTER TABLE recipients ADD source_row integer;
      -- The first of the rows that the import left out, and the count of all, for the review page.
      ALTER TABLE draft_lists
        ADD skipped jsonb NOT NULL DEFAULT '[]',
        ADD skipped_count integer NOT NULL DEFAULT 0;
      -- A letter is matched by its recipient's own text.
      ALTER TABLE letters DROP person_key;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE letters ADD person_key uuid NOT NULL DEFAULT gen_random_uuid();
      ALTER TABLE draft_lists DROP skipped, DROP skipped_count;
      ALTER TABLE recipients DROP source_row;
      DROP TABLE do_not_mail_keys;
      ALTER TABLE do_not_mail DROP applies_to, DROP erased,
        DROP CONSTRAINT do_not_mail_match_key_account_id_key, ADD UNIQUE (account_id, match_key);
    `);
  }
}
