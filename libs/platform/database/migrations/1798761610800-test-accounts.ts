import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TestAccounts1798761610800 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE FUNCTION test_account_of(id uuid) RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
        SELECT encode(set_byte(uuid_send(id), 8, get_byte(uuid_send(id), 8) | 192), 'hex')::uuid $$;

      ALTER TABLE accounts
        ADD live_id uuid REFERENCES accounts,
        ADD CONSTRAINT only_twins_have_test_ids CHECK (CASE WHEN live_id IS NULL
          THEN id <> test_account_of(id) ELSE id = test_account_of(live_id) END),
        ADD CONSTRAINT twins_have_no_quota CHECK (live_id IS NULL OR daily_quota IS NULL);

      -- A trigger, so that no way of making or changing an account can leave its twin out.
      CREATE FUNCTION keep_test_twin() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        INSERT INTO accounts (id, live_id, name, rate_limit, on_mismatch)
        VALUES (test_account_of(NEW.id), NEW.id, NEW.name, NEW.rate_limit, NEW.on_mismatch)
        ON CONFLICT (id) DO UPDATE
        SET name = NEW.name, rate_limit = NEW.rate_limit, on_mismatch = NEW.on_mismatch;
        RETURN NULL;
      END $$;
      CREATE TRIGGER keep_test_twin AFTER INSERT OR UPDATE ON accounts
        FOR EACH ROW WHEN (NEW.live_id IS NULL) EXECUTE FUNCTION keep_test_twin();
      UPDATE accounts SET name = name;

      -- No row that exists belongs to a twin, so there is nothing to validate.
      ALTER TABLE handovers ADD CONSTRAINT no_test_mail_in_live_channels
        CHECK (get_byte(uuid_send(account_id), 8) < 192 OR channel NOT IN ('email', 'print')) NOT VALID;
    `);
  }

  // It fails while a twin has keys, which would otherwise become live.
  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE handovers DROP CONSTRAINT no_test_mail_in_live_channels;
      DROP TRIGGER keep_test_twin ON accounts;
      DELETE FROM accounts WHERE live_id IS NOT NULL;
      ALTER TABLE accounts DROP live_id;
      DROP FUNCTION keep_test_twin, test_account_of;
    `);
  }
}
