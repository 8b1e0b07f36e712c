import { randomBytes } from 'node:crypto';
import { Accounts, ApiKeys } from '#accounts';
import type { Settings } from '#platform/config';
import { migrate, openDatabase, type Database } from '#platform/database';
import type { DataDir } from '../launcher/index.js';
import { pausedChannels, settleDestinations } from './destinations.js';

export interface Credentials {
  adminPassword: string;
  accountId: string;
  apiKeyId: string;
  apiKey: string;
}

const CREDENTIALS_FILE = 'credentials.json';
const ACCOUNT_NAME = 'default';

/** Migrates, and finds what `start` needs to know from the database. */
export async function prepareDatabase(settings: Settings, dataDir: DataDir, isPrivate: boolean) {
  await migrate(settings);
  const db = await openDatabase(settings);
  try {
    return {
      credentials: await workingCredentials(db, dataDir),
      // Another database may hold real mail, whatever this folder has seen.
      destinations: isPrivate ? await settleDestinations(db, dataDir, settings) : {},
      paused: await pausedChannels(db),
    };
  } finally {
    await db.onApplicationShutdown();
  }
}

/** The saved key is replaced if it has been revoked or belongs to another database. */
async function workingCredentials(db: Database, dataDir: DataDir): Promise<Credentials> {
  const saved: Partial<Credentials> =
    dataDir.readJson(CREDENTIALS_FILE, 'delete it to get new credentials') ?? {};
  const [accounts, keys] = [new Accounts(db), new ApiKeys(db)];
  const all = await accounts.list();
  const account =
    all.find(({ id }) => id === saved.accountId) ??
    all.find(({ name }) => name === ACCOUNT_NAME) ??
    (await accounts.create({ name: ACCOUNT_NAME }));
  const savedKey = (await keys.list(account.id)).find(({ id }) => id === saved.apiKeyId);
  const key =
    savedKey && saved.apiKey
      ? { id: savedKey.id, token: saved.apiKey }
      : await keys.create(account.id, { name: 'sendonce start' });

  const credentials = {
    adminPassword: saved.adminPassword ?? randomBytes(12).toString('hex'),
    accountId: account.id,
    apiKeyId: key.id,
    apiKey: key.token,
  };
  dataDir.write(CREDENTIALS_FILE, JSON.stringify(credentials, null, 2) + '\n');
  return credentials;
}
