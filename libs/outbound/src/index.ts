export { OutboundError, type Limits, type Download, type Reply } from './guarded-client.js';
export { Outbound } from './outbound.js';
export { OutboundModule } from './outbound.module.js';
