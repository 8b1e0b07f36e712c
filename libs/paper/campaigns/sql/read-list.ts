import { RECIPIENT_JSON } from '#paper/letters';
import type { Keys, Recipient } from '#paper/recipients';
import type { Sql } from '#platform/database';

const PAGE = 2000;

export type ListedRow = Recipient & Keys & { row: number; recipientId?: string };

/** A list's recipients in order, a page at a time, holding no connection in between. */
export async function* readList(sql: Sql, listId: string): AsyncGenerator<ListedRow[]> {
  let after: string | null = null;
  for (let row = 0; ;) {
    const page: (Keys & { id: string; recipient: Recipient })[] = await sql.query(
      `SELECT id, person_key AS "personKey", address_key AS "addressKey", ${RECIPIENT_JSON} AS recipient
       FROM recipients WHERE list_id = $1 AND ($2::uuid IS NULL OR id > $2)
       ORDER BY list_id, id LIMIT ${PAGE}`,
      [listId, after],
    );
    yield page.map(({ id, recipient, ...keys }) => {
      return { ...recipient, ...keys, row: ++row, recipientId: id };
    });
    if (page.length < PAGE) return;
    after = page.at(-1)?.id ?? null;
  }
}
