export { carrierFor } from './carrier-for.js';
export type { Answer, Carrier, Fate, Letter, Notes, Parcel } from './carrier.js';
