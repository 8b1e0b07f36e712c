import type { Notes } from '#paper/carriers';
import type { Sql } from '#platform/database';

export const carrierNotes = (sql: Sql): Notes => ({
  async get(name) {
    const text = 'SELECT value FROM carrier_notes WHERE name = $1';
    return (await sql.query<{ value: string }>(text, [name]))[0]?.value;
  },
  set: (name, value) =>
    sql.query(
      `INSERT INTO carrier_notes (name, value) VALUES ($1, $2)
       ON CONFLICT (name) DO UPDATE SET value = $2`,
      [name, value],
    ),
});
