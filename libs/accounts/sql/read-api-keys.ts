import type { Database } from '#platform/database';
import { entityReader } from '#platform/paging';
import { ApiKey } from '../api-key.entity.js';
import { workingKeysOf } from '../api-keys.js';

/** Reads pages of the account's keys that still work, each as `view` shows it. */
export const apiKeyReader = <Item>(db: Database, accountId: string, view: (key: ApiKey) => Item) =>
  entityReader(db.repository(ApiKey), workingKeysOf(accountId), view);
