import type { MigrationInterface, QueryRunner } from 'typeorm';
import type { Sql } from '#platform/database';
import { keysOf } from '../address/keys.js';
import { ADDRESS_FIELDS } from '../sql/address-columns.js';
import { insertLookupKeys, type KeyedEntry } from '../sql/insert-do-not-mail.js';

const PAGE = 5000;

/** It lives here, and not with the schema, because its keys must be those that this lib computes. */
export class MatchingKeys1798761609310 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const sql: Sql = { query: (text, values) => runner.query(text, values) };
    const columns = `id, account_id AS "accountId", ${ADDRESS_FIELDS}`;

    const entries = `SELECT ${columns}, scope FROM do_not_mail WHERE NOT erased AND`;
    for await (const page of pagesOf(sql, entries)) await insertLookupKeys(sql, page);

    for await (const page of pagesOf(sql, `SELECT ${columns} FROM recipients WHERE`)) {
      await sql.query(
        `UPDATE recipients SET person_key = given.key
         FROM unnest($1::uuid[], $2::uuid[]) AS given (id, key)
         WHERE recipients.id = given.id AND recipients.id BETWEEN $3 AND $4`,
        [
          page.map(({ id }) => id),
          page.map((recipient) => keysOf(recipient).personKey),
          page[0]?.id,
          page.at(-1)?.id,
        ],
      );
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup to go back to the earlier keys'));
  }
}

async function* pagesOf(sql: Sql, selectWhere: string): AsyncGenerator<KeyedEntry[]> {
  for (let after: string | undefined = '0'.repeat(32); after;) {
    const text = `${selectWhere} id > $1 ORDER BY id LIMIT ${PAGE}`;
    const page: KeyedEntry[] = await sql.query(text, [after]);
    if (page.length > 0) yield page;
    after = page[PAGE - 1]?.id;
  }
}
