import type { Sql } from '#platform/database';

export async function changeCount(sql: Sql, listId: string, change: number): Promise<void> {
  await sql.query(
    'UPDATE lists SET recipient_count = recipient_count + $2, updated_at = now() WHERE id = $1',
    [listId, change],
  );
}
