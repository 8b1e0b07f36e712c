export { DatabaseModule, openDatabase } from './database.module.js';
export { Database, type Sql, type Transaction } from './database.js';
export { isContention, isDataError, isOutage, violates } from './errors.js';
export { migrate } from './migrate.js';
