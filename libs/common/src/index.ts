export { Grouper } from './grouper.js';
export { isId, newId } from './ids.js';
export { log } from './log.js';
export { isLoopback } from './loopback.js';
export { Loop } from './loop.js';
export {
  assertContentKept,
  invalid,
  messageOf,
  notFound,
  Refusal,
  unavailable,
} from './refusal.js';
export { assertStorable, isStorableText } from './storable.js';
export { Turns } from './turns.js';
export { isRecord, validated } from './validated.js';
export { nestLogger } from './nest-logger.js';
export {
  inputBudget,
  MemoryBudget,
  overloaded,
  SMALL_INPUT_BYTES,
  type Hold,
} from './memory-budget.js';
