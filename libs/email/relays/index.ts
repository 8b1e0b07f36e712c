export type { HoldCause } from './holds.js';
export { ManagedRelay } from './managed-relay.js';
export { readRelayConfigs } from './relay-config.js';
export { RelayRouter, type Blocked, type Connection, type Routable } from './relay-router.js';
export type { Attempt, Refusals, Step } from './relay.js';
export {
  blameOf,
  isPermanent,
  NO_SUCH_MAILBOX,
  withoutAddresses,
  wordingOf,
  type Blame,
} from './replies.js';
