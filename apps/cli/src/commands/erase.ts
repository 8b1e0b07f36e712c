import { Accounts } from '#accounts';
import { Erasure } from '#privacy';
import { withDatabase } from './database.js';
import { print, type OutputOptions } from './output.js';

/** Any other option is a part of the postal address, named as the API names it. */
export interface EraseOptions extends OutputOptions {
  email?: string;
}

export const erase = (account: string, { json, email, ...postal }: EraseOptions) =>
  withDatabase(async (db) => {
    const recipient = Object.keys(postal).length > 0 ? postal : undefined;
    if (!email && !recipient) throw new Error('Give --email, or --name with a postal address');
    const { id } = await new Accounts(db).find(account);
    const report = await new Erasure(db).erase(id, { email, recipient });
    print(Object.fromEntries(Object.entries(report)), { json });
  });
