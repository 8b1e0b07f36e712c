import { changeCount, keysOf, type Keys, type PostalAddress } from '#paper/recipients';
import { wordsOf } from '#paper/tables';
import { WITHOUT_FIELDS } from '../retention/sql/remove-letter-content.js';
import type { Address } from './address.js';
import { ERASED } from './erasure.dto.js';
import { SEARCH_TIMEOUT_MS, type Job } from './job.js';

const ROWS_PER_READ = 5000;

export async function eraseFromLists({ db, accountId, report }: Job, keys: Keys): Promise<void> {
  const theirs = 'address_key = $2 AND person_key = $3';
  const lists = await db.query<{ id: string }>(
    `SELECT id FROM lists WHERE account_id = $1
       AND EXISTS (SELECT FROM recipients WHERE list_id = lists.id AND ${theirs})`,
    [accountId, keys.addressKey, keys.personKey],
    SEARCH_TIMEOUT_MS,
  );
  for (const { id } of lists) {
    report.recipients += await db.transaction(async (tx) => {
      await tx.query('SELECT FROM lists WHERE id = $1 FOR NO KEY UPDATE', [id]);
      const { length } = await tx.query(
        `DELETE FROM recipients WHERE list_id = $1 AND ${theirs} RETURNING 1`,
        [id, keys.addressKey, keys.personKey],
      );
      await changeCount(tx, id, -length);
      return length;
    });
  }

  // The match key is a hash, and is all that an entry needs to go on stopping letters.
  const entries = await db.query<PostalAddress & { id: string }>(
    `SELECT id, name, company, address_line1 AS "addressLine1", address_line2 AS "addressLine2",
       city, state, postal_code AS "postalCode", country
     FROM do_not_mail WHERE account_id = $1 AND match_key IN ($2, $3)`,
    [accountId, keys.addressKey, keys.personKey],
  );
  await db.query(
    `UPDATE do_not_mail SET name = $2, company = NULL, address_line1 = $2, address_line2 = NULL,
       city = '', state = NULL, postal_code = '', reason = NULL WHERE id = ANY ($1)`,
    [
      entries.filter((entry) => keysOf(entry).personKey === keys.personKey).map(({ id }) => id),
      ERASED,
    ],
  );
}

/** An address in a custom field may be an agent's or a partner's, so the recipient stays. */
export async function eraseFromFields({ db, accountId, report }: Job, address: Address) {
  const holding = (fields: string) =>
    `ARRAY(SELECT key FROM jsonb_each_text(${fields}) WHERE lower(value) = $2)`;
  const change = async (text: string) =>
    (await db.query(`${text} RETURNING 1`, [accountId, address.text], SEARCH_TIMEOUT_MS)).length;
  report.recipients += await change(
    `UPDATE recipients SET fields = fields - ${holding('fields')}, updated_at = now()
     WHERE account_id = $1 AND ${holding('fields')} <> '{}'`,
  );
  report.letters += await change(
    `UPDATE letters SET ${WITHOUT_FIELDS}
     WHERE campaign_id IN (SELECT id FROM campaigns WHERE account_id = $1)
       AND ${holding(`recipient -> 'fields'`)} <> '{}' AND status IS DISTINCT FROM 'failed'
       AND (SELECT state FROM handovers WHERE id = batch_id) = 'sent'`,
  );
}

/** A rejected row has a broken address, so it is known by the name with the street or the postal code. */
function isRowOf(
  { name, company, addressLine1, postalCode }: PostalAddress,
  text: string,
): boolean {
  const words = new Set(wordsOf(text));
  const has = (wanted: string[]) => wanted.length > 0 && wanted.every((word) => words.has(word));
  return (
    has(wordsOf(name || (company ?? ''))) &&
    (has(wordsOf(addressLine1).slice(0, 2)) ||
      has(wordsOf(postalCode.replace(/(?<=^\d{5})-\d{4}$/, ''))))
  );
}

export async function eraseRejectedRows(
  { db, accountId, report }: Job,
  address?: Address,
  postal?: PostalAddress,
) {
  const isTheirs = ({ cells }: { cells: string[] }) => {
    const text = cells.join(' ');
    return (!!address && address.cutFrom(text) !== text) || (!!postal && isRowOf(postal, text));
  };
  const imports = await db.query<{ id: string }>(
    'SELECT id FROM imports WHERE account_id = $1 AND rejected_count > 0',
    [accountId],
  );
  for (const { id } of imports) {
    for (let after: number | undefined = 0; after !== undefined;) {
      const rows: { number: number; cells: string[] }[] = await db.query(
        `SELECT number, cells FROM rejected_rows WHERE import_id = $1 AND number > $2
         ORDER BY number LIMIT ${ROWS_PER_READ}`,
        [id, after],
      );
      after = rows[ROWS_PER_READ - 1]?.number;
      const theirs = rows.filter(isTheirs).map(({ number }) => number);
      if (theirs.length === 0) continue;
      await db.query('DELETE FROM rejected_rows WHERE import_id = $1 AND number = ANY ($2)', [
        id,
        theirs,
      ]);
      report.rejectedRows += theirs.length;
    }
  }
}
