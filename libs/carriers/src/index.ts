export { carrierFor } from './carrier-for.js';
export type { Answer, Carrier, Fate, Letter, Parcel } from './carrier.js';
