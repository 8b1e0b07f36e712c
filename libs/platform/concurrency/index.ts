export { FairQueue } from './fair-queue.js';
export { FairSemaphore } from './fair-semaphore.js';
export { Grouper } from './grouper.js';
export { Loop } from './loop.js';
export {
  inputBudget,
  MemoryBudget,
  overloaded,
  SMALL_INPUT_BYTES,
  type Hold,
} from './memory-budget.js';
