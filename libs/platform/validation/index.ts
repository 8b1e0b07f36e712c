export { withAliases } from './aliases.js';
export { assertStorable, isStorableText } from './storable.js';
export { isRecord, validated } from './validated.js';
