import { randomBytes } from 'node:crypto';
import { Accounts, ApiKeys } from '#accounts';
import type { Settings } from '#platform/config';
import { migrate, openDatabase } from '#platform/database';
import type { DataDir } from '../launcher/index.js';

export interface Credentials {
  adminPassword: string;
  accountId: string;
  apiKeyId: string;
  apiKey: string;
}

const CREDENTIALS_FILE = 'credentials.json';
const ACCOUNT_NAME = 'default';

/**
 * Migrates, and gives credentials that work. The saved key is replaced if it has been revoked or
 * belongs to another database.
 */
export async function prepareDatabase(settings: Settings, dataDir: DataDir): Promise<Credentials> {
  const saved = readSavedCredentials(dataDir);
  await migrate(settings);
  const db = await openDatabase(settings);
  try {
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
  } finally {
    await db.onApplicationShutdown();
  }
}

function readSavedCredentials(dataDir: DataDir): Partial<Credentials> {
  const text = dataDir.read(CREDENTIALS_FILE) ?? '{}';
  try {
    return JSON.parse(text) as Partial<Credentials>;
  } catch {
    throw new Error(
      `${dataDir.path(CREDENTIALS_FILE)} is not valid JSON: delete it to get new credentials`,
    );
  }
}
