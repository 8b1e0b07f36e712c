export { isId, newId } from './ids.js';
export {
  isTestAccount,
  isTestAccountSql,
  liveAccountOf,
  testAccountOf,
  withLiveAccount,
  withTestAccount,
} from './test-accounts.js';
