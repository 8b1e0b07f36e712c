export { carrierFor, limitsFor } from './carrier-for.js';
export type { Answer, Carrier, Fate, Letter, Limits, Notes, Parcel } from './carrier.js';
export { TestCarrier } from './test-carrier.js';
