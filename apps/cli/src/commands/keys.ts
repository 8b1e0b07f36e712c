import { Accounts, ApiKeys, modeOf } from '#accounts';
import { liveAccountOf } from '#platform/ids';
import { withDatabase } from './database.js';
import { print, type OutputOptions } from './output.js';

export interface KeyOptions extends OutputOptions {
  name?: string;
  sendingOnly?: boolean;
  test?: boolean;
}

export const create = (account: string, options: KeyOptions) =>
  withDatabase(async (db) => {
    const { id: accountId } = await new Accounts(db).find(account);
    const permission = options.sendingOnly ? 'sending_access' : 'full_access';
    const mode = options.test ? 'test' : 'live';
    const { id, token } = await new ApiKeys(db).create(accountId, {
      name: options.name,
      permission,
      mode,
    });
    print({ id, accountId, mode, apiKey: token }, options);
    if (!options.json) console.log('\nCopy the key now: only its hash is kept.');
  });

export const list = (account: string | undefined, options: OutputOptions) =>
  withDatabase(async (db) => {
    const owner = account === undefined ? undefined : await new Accounts(db).find(account);
    const keys = await new ApiKeys(db).list(owner?.id);
    const rows = keys.map(({ id, accountId, name, permission, createdAt, lastUsedAt }) => ({
      id,
      accountId: liveAccountOf(accountId),
      name,
      mode: modeOf(accountId),
      permission,
      createdAt,
      lastUsedAt,
    }));
    print(rows, options);
  });

export const revoke = (id: string) =>
  withDatabase(async (db) => {
    await new ApiKeys(db).revoke(id);
    console.log(`Revoked ${id}`);
  });
