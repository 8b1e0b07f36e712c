export { OutboundError, type Limits } from './guarded-client.js';
export { basicAuth, retryAfterSeconds } from './http-client.js';
export { NoReply, requestOperatorUrl, type OperatorRequest } from './operator-request.js';
export { Outbound, OutboundModule } from './outbound.js';
