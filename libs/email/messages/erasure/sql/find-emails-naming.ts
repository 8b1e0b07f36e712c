import { filterInTurns } from '#platform/concurrency';
import { idsThatFit, type Database } from '#platform/database';
import { scanIds } from '#platform/paging';
import { MB } from '#platform/units';
import type { AddressMatcher } from '../address-matcher.js';

const AUTHORS = `reply_to || "from" || envelope_from`;
const RECIPIENTS = `envelope_to || "to" || cc || bcc`;
const HEADING = `${RECIPIENTS} || ${AUTHORS} || subject`;

const EMAILS_PER_GROUP = 500;
const GROUP_BYTES = 2 * MB;

/** Content is read one email at a time, so it counts only enough to keep a group's commit to some 64 MB. */
const sizeOf = (id: string) => `
  SELECT octet_length(concat(${HEADING}, progress, mark)) + (bytes / 32)::integer
  FROM emails JOIN handovers USING (id) WHERE id = ${id}`;

interface Heading {
  id: string;
  authors: string[];
  recipients: string[];
  subject: string;
}

/** The account's emails that may have the address in these columns, a group at a time. */
async function* readLikely(
  db: Database,
  accountId: string,
  address: AddressMatcher,
  columns: string,
) {
  const likely = `SELECT id FROM emails
    WHERE account_id = $1 AND strpos(lower(array_to_string(${columns}, ' ')), $2) > 0`;
  for await (let ids of scanIds(db, likely, [accountId, address.searchPart], EMAILS_PER_GROUP)) {
    while (ids.length > 0) {
      const headings = await db.query<Heading>(
        `SELECT id, to_json(${AUTHORS}) AS authors, to_json(${RECIPIENTS}) AS recipients, subject FROM emails
         WHERE id = ANY (${idsThatFit('SELECT unnest($1::uuid[])', sizeOf, GROUP_BYTES)}) ORDER BY id`,
        [ids],
      );
      yield headings;
      const last = headings.at(-1);
      ids = last ? ids.filter((id) => id > last.id) : [];
    }
  }
}

const isBy = (address: AddressMatcher, { authors }: Heading) =>
  authors.some((one) => address.is(one));

/** Whether the address sent any of the account's emails, or takes the replies to any. */
export async function isAuthorOfAny(db: Database, accountId: string, address: AddressMatcher) {
  for await (const headings of readLikely(db, accountId, address, AUTHORS)) {
    const theirs = await filterInTurns(accountId, headings, (heading) => isBy(address, heading));
    if (theirs.length > 0) return true;
  }
  return false;
}

/**
 * The ids of the emails that have the address among theirs, in a display name or in the subject, in
 * groups that one commit can take. Bodies are stored apart, and too large to scan.
 */
export async function* findEmailsNaming(
  db: Database,
  accountId: string,
  address: AddressMatcher,
  { withAuthored = true } = {},
): AsyncGenerator<string[]> {
  const names = ({ authors, recipients, subject }: Heading) =>
    [...recipients, ...authors].some((one) => address.is(one) || address.isInNameOf(one)) ||
    address.isMentionedIn(subject);
  for await (const headings of readLikely(db, accountId, address, HEADING)) {
    const found = await filterInTurns(
      accountId,
      headings,
      (heading) => names(heading) && (withAuthored || !isBy(address, heading)),
    );
    if (found.length > 0) yield found.map(({ id }) => id);
  }
}
