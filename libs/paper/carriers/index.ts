export { carrierFor, limitsFor } from './carrier-for.js';
export type { Answer, Carrier, Fate, Letter, Limits, Notes, Parcel } from './carrier.js';
