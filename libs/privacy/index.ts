export { ErasureDto, ErasureReport } from './erasure/erasure.dto.js';
export { Erasure } from './erasure/erasure.js';
export { Retention } from './retention/retention.js';
