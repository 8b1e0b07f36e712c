import type { Sql } from '#platform/database';

/** The installation's random secret, which every API process signs console logins with. */
export async function readAdminSecret(sql: Sql): Promise<string> {
  const [row] = await sql.query<{ secret: string }>('SELECT secret FROM admin_secret');
  if (!row) throw new Error('The admin_secret table is empty');
  return row.secret;
}
