export { OutboundError, type Limits } from './guarded-client.js';
export { OutboundModule } from './outbound.module.js';
export { Outbound } from './outbound.js';
