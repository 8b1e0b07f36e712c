export { ErasureDto, ErasureReport } from './erasure.dto.js';
export { Erasure } from './erasure.js';
export { Retention } from './retention.js';
