import { ERASED, type Database } from '#platform/database';
import { rewriteEvents, type EventData } from '#webhooks';
import type { AddressMatcher } from './address-matcher.js';

/** The fields of an email's event that quote the relay. */
const REPLY_FIELDS = ['message', 'reason', 'diagnosticCode'];

/** Erases the address from every event of the account, with the relay's replies about it. */
export const eraseAddressFromEvents = (db: Database, accountId: string, address: AddressMatcher) =>
  db.transaction((tx) =>
    rewriteEvents(tx, [accountId], { lowerCaseText: address.searchSuffix }, (data) => {
      const isAboutThem = (data.to as string[] | undefined)?.some((one) => address.is(one));
      return JSON.parse(JSON.stringify(data), (field, value: unknown) => {
        if (isAboutThem && REPLY_FIELDS.includes(field)) {
          return Array.isArray(value) ? [ERASED] : ERASED;
        }
        return typeof value === 'string' ? address.eraseFrom(value) : value;
      }) as EventData;
    }),
  );
