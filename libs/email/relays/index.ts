export { findDailyUse } from './sql/daily-use.js';
export { FolderRelay } from './folder-relay.js';
export type { HoldCause } from './holds.js';
export { ManagedRelay, type Connection } from './managed-relay.js';
export { LARGE_BYTES } from './relay-lines.js';
export { readRelayConfigs, type RelayConfig } from './relay-config.js';
export { RelayRouter, type Blocked, type Routable } from './relay-router.js';
export type { Attempt, Outgoing, Refusals, Step } from './relay.js';
export { blameOf, isPermanent, wordingOf, type Blame } from './replies.js';
