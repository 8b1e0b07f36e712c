import { Accounts, ApiKeys, type Account, type AccountDto } from '#accounts';
import { withDatabase } from './database.js';
import { print, type OutputOptions } from './output.js';

const NO_LIMIT = 'unlimited';

export interface AccountOptions extends OutputOptions {
  name?: string;
  dailyQuota?: string;
  rateLimit?: string;
  onMismatch?: AccountDto['onMismatch'];
}

function parseLimit(option: string, value: string | undefined): number | null | undefined {
  if (value === undefined) return undefined;
  if (value === NO_LIMIT) return null;
  if (/^\d+$/.test(value)) return Number(value);
  throw new Error(`${option} must be a whole number or "${NO_LIMIT}", not "${value}"`);
}

const fieldsOf = ({ name, dailyQuota, rateLimit, onMismatch }: AccountOptions) => ({
  name,
  dailyQuota: parseLimit('--daily-quota', dailyQuota),
  rateLimit: parseLimit('--rate-limit', rateLimit),
  onMismatch,
});

const rowOf = ({ id, name, dailyQuota, rateLimit, onMismatch, createdAt }: Account) => ({
  id,
  name,
  dailyQuota,
  rateLimit,
  onMismatch,
  createdAt,
});

export function create(name: string, options: AccountOptions): Promise<void> {
  const fields = { ...fieldsOf(options), name };
  return withDatabase(async (db) => {
    const account = await new Accounts(db).create(fields);
    const { token } = await new ApiKeys(db).create(account.id);
    print({ id: account.id, name: account.name, apiKey: token }, options);
    if (!options.json) console.log('\nCopy the key now: only its hash is kept.');
  });
}

export const list = (options: OutputOptions) =>
  withDatabase(async (db) => print((await new Accounts(db).list()).map(rowOf), options));

export function update(account: string, options: AccountOptions): Promise<void> {
  const changes = fieldsOf(options);
  if (Object.values(changes).every((value) => value === undefined)) {
    throw new Error('Give --name, --daily-quota, --rate-limit or --on-mismatch');
  }
  return withDatabase(async (db) =>
    print(rowOf(await new Accounts(db).update(account, changes)), options),
  );
}
