export { Database, type Sql, type Transaction } from './database.js';
export { DatabaseModule, openDatabase } from './database.module.js';
export { isContention, isDataError, isOutage, violates } from './errors.js';
export { migrate } from './migrate.js';
export { resendList, type ListQuery, type ListWindow, type ResendList } from './resend-list.js';
export { listEntities } from './list-entities.js';
export { pageOf, PageQuery, type Page } from './page.js';
