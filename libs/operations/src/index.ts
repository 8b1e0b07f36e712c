export { AdminPassword, BASIC_CHALLENGE } from './access/admin-password.js';
export { Health } from './health.js';
export { Metrics } from './metrics/metrics.js';
export { Overview } from './overview/overview.js';
export type { WorkerReport } from './overview/sql/list-workers.js';
export { COUNT_LIMIT, type Backlog } from './overview/sql/measure-backlog.js';
export type { Activity } from './overview/sql/sum-activity.js';
