export { openRelay } from './open-relay.js';
export { isAboutLogin, type Attempt, type Refusals, type Relay } from './relay.js';
export { readRelayConfigs, type RelayConfig } from './relay-config.js';
