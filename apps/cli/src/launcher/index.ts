export { Child } from './child.js';
export { freePort } from './free-port.js';
export { holderOf, lock } from './lock.js';
export { PrivatePostgres } from './postgres.js';
export type { PrivateServer } from './private-server.js';
export { PrivateRedis } from './redis.js';
