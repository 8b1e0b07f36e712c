export { paceReading } from './read-pace.js';
export { currentLane, runInLane, runOutsideLane } from './current-lane.js';
export {
  countWork,
  filterInTurns,
  isCrowding,
  keylessAt,
  mapInTurns,
  runInTurn,
} from './event-loop.js';
export { afterNewConnections, noteNewConnection } from './new-connections.js';
export { FairQueue } from './fair-queue.js';
export { FairSemaphore } from './fair-semaphore.js';
export { FairShare, overloaded } from './fair-share.js';
export { Grouper } from './grouper.js';
export { Loop } from './loop.js';
export { inputBudget, MemoryBudget, SMALL_INPUT_BYTES, type Hold } from './memory-budget.js';
export { bufferOf, ThreadPool } from './thread-pool.js';
