// Every account has a test twin, which owns its test mail. The twin's id is the account's with one
// more bit set, in the UUID's variant digit. So whatever has an account's id knows its mode with no
// query, and `isId` refuses a twin's id wherever a person could type one.

const UUID_LENGTH = 36;
const VARIANT_AT = 19;
const LIVE_VARIANTS = '89ab';
const TEST_VARIANTS = 'cdef';

function withVariant(id: string, from: string, to: string): string {
  // A lane's name, such as `console`, has no twin.
  if (id.length !== UUID_LENGTH) return id;
  const digit = to.charAt(from.indexOf(id.charAt(VARIANT_AT)));
  return digit ? id.slice(0, VARIANT_AT) + digit + id.slice(VARIANT_AT + 1) : id;
}

export const isTestAccount = (id: string) => id.charAt(VARIANT_AT) >= 'c';

/** Either id of the pair gives the same answer, here and in `liveAccountOf`. */
export const testAccountOf = (id: string) => withVariant(id, LIVE_VARIANTS, TEST_VARIANTS);

export const liveAccountOf = (id: string) => withVariant(id, TEST_VARIANTS, LIVE_VARIANTS);

/** Whose templates an account may use, its own first. Nothing of a twin's reaches live mail. */
export const withLiveAccount = (id: string) => [...new Set([id, liveAccountOf(id)])];

/** Whose keys and personal data an account controls. A twin controls nothing that is live. */
export const withTestAccount = (id: string) => [...new Set([id, testAccountOf(id)])];

/** `isTestAccount` as an SQL condition. */
export const isTestAccountSql = (idSql: string) => `(get_byte(uuid_send(${idSql}), 8) >= 192)`;

/** `withTestAccount` as an SQL list, for `IN`. */
export const withTestAccountSql = (idSql: string) =>
  `(${idSql}, encode(set_bit(uuid_send(${idSql}), 8 * 8 + 6, 1), 'hex')::uuid)`;
