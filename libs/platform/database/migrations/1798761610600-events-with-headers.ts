import type { MigrationInterface, QueryRunner } from 'typeorm';

const BY_EMAIL = `((substring(payload FROM '"email_id":"([^"]+)"'))) WHERE strpos(payload, '"headers":[') > 0`;

export class EventsWithHeaders1798761610600 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // Retention takes an email's headers out of its events, and would otherwise read all of the
    // account's events on every pass. No event stored so far has headers, so these start empty.
    await runner.query(`
      CREATE INDEX webhook_events_with_headers ON webhook_events ${BY_EMAIL};
      CREATE INDEX webhook_bundles_with_headers ON webhook_bundles ${BY_EMAIL};
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX webhook_events_with_headers, webhook_bundles_with_headers');
  }
}
