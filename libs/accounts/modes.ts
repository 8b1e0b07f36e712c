import { Refusal } from '#platform/errors';
import { isTestAccount } from '#platform/ids';

export const MODES = ['live', 'test'] as const;

export type Mode = (typeof MODES)[number];

export const modeOf = (accountId: string): Mode => (isTestAccount(accountId) ? 'test' : 'live');

/** `action` ends the sentence "A test key cannot…". */
export function refuseTestKey(accountId: string, action: string): void {
  if (!isTestAccount(accountId)) return;
  throw new Refusal(403, 'restricted_api_key', `A test key cannot ${action}: use a live key`);
}

/** A test key may use what its live account has set up, such as a template, and never change it. */
export function assertMayChange(accountId: string, found: { accountId: string }, what: string) {
  if (found.accountId !== accountId) refuseTestKey(accountId, `change a live ${what}`);
}
