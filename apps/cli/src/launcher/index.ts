export { Child } from './child.js';
export { DataDir, type Destinations } from './data-dir.js';
export { freePort } from './free-port.js';
export { PrivatePostgres } from './postgres.js';
export { findOrInstall, REDIS } from './programs.js';
export { PrivateRedis } from './redis.js';
export { RoleProcess } from './role-process.js';
export { Supervisor } from './supervisor.js';
