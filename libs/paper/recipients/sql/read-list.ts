import type { Sql } from '#platform/database';
import type { Keys } from '../address/keys.js';
import type { Recipient } from '../address/postal-address.js';
import { isOnDoNotMail } from './is-on-do-not-mail.js';

const PAGE = 2000;

const RECIPIENT_JSON = `jsonb_build_object(
  'name', name, 'company', company, 'addressLine1', address_line1, 'addressLine2', address_line2,
  'city', city, 'state', state, 'postalCode', postal_code, 'country', country, 'fields', fields)
  || jsonb_strip_nulls(jsonb_build_object('meanings', meanings))`;

/** A list's recipients, for a statement that copies them. `blocked` ones must not be mailed. */
export const selectListed = (accountId: string, listId: string) => `
  SELECT id, person_key, address_key, ${RECIPIENT_JSON} AS recipient, ${isOnDoNotMail(accountId)} AS blocked
  FROM recipients WHERE list_id = ${listId}`;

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
