import { wordsOf } from '#paper/tables';
import { filterInTurns } from '#platform/concurrency';
import type { Database } from '#platform/database';
import { scanIds } from '#platform/paging';
import type { PostalAddress } from '../address/postal-address.js';
import { isNumberedStreet } from '../address/recognise-text.js';
import { HAS_UNIMPORTED_ROWS, readRejected } from '../sql/read-rejected.js';

const ROWS_PER_READ = 5000;

/** A rejected row has a broken address, so it is known by the name with the street or the postal code. */
export function rowNamesPerson(
  { name, company, addressLine1, postalCode }: PostalAddress,
  text: string,
): boolean {
  const has = (words: string[], wanted: string[]) =>
    wanted.length > 0 && wanted.every((word) => words.includes(word));
  const [all, nameWords] = [wordsOf(text), wordsOf(name || (company ?? ''))];
  if (!has(all, nameWords)) return false;
  // Ann Smith of 3 Lee St is not Ann Lee.
  const besideStreet = text.split('\n').filter((cell) => !isNumberedStreet(cell.trim()));
  return (
    has(besideStreet.flatMap(wordsOf), nameWords) &&
    (has(all, wordsOf(addressLine1).slice(0, 2)) ||
      has(all, wordsOf(postalCode.replace(/(?<=^\d{5})-\d{4}$/, ''))))
  );
}

type IsTheirs = (text: string) => boolean;

/** The account's rejected rows whose text, one cell to a line, `isTheirs` accepts, a page at a time. */
async function* findTheirs(db: Database, accountId: string, isTheirs: IsTheirs) {
  const imports = `SELECT id FROM imports WHERE account_id = $1 AND ${HAS_UNIMPORTED_ROWS}`;
  for await (const importIds of scanIds(db, imports, [accountId])) {
    for (const importId of importIds) {
      for (let after: number | undefined = 0; after !== undefined;) {
        const rows = await readRejected(db, importId, after, ROWS_PER_READ, { withHidden: true });
        after = rows.at(-1)?.number;
        const theirs = await filterInTurns(accountId, rows, ({ cells }) =>
          isTheirs(cells.join('\n')),
        );
        if (theirs.length > 0) yield { importId, numbers: theirs.map(({ number }) => number) };
      }
    }
  }
}

export async function countRejectedRowsOf(db: Database, accountId: string, isTheirs: IsTheirs) {
  let count = 0;
  for await (const { numbers } of findTheirs(db, accountId, isTheirs)) count += numbers.length;
  return count;
}

/** Deletes those rows, and gives their number. */
export async function eraseRejectedRows(db: Database, accountId: string, isTheirs: IsTheirs) {
  let count = 0;
  for await (const { importId, numbers } of findTheirs(db, accountId, isTheirs)) {
    await db.query('DELETE FROM rejected_rows WHERE import_id = $1 AND number = ANY ($2)', [
      importId,
      numbers,
    ]);
    count += numbers.length;
  }
  return count;
}
