export { AdminPassword, BASIC_CHALLENGE } from './access/admin-password.js';
export { Health } from './health.js';
