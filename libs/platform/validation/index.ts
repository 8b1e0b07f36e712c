export { withAliases } from './aliases.js';
export { assertStorable, isStorableText, MAX_DEPTH } from './storable.js';
export { isRecord, validated } from './validated.js';
