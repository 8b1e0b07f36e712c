export { BatchRun, type BatchLease, type Ending, type Mark, type Tools } from './batch-run.js';
export {
  findBatch,
  findBatches,
  LETTER_STATUSES,
  type BatchRow,
  type LetterStatus,
} from './sql/find-batches.js';
export { findLetter, findLetters } from './sql/find-letters.js';
export { freezeLetters, RECIPIENT_JSON, type Intake } from './sql/freeze-letters.js';
export { haltBatches, resumeBatches } from './sql/halt-batches.js';
export { insertBatches, PRINT_CHANNEL } from './sql/insert-batches.js';
export { findFinished, readOpenLetters, readSettled } from './sql/read-batch.js';
export { recountBatches } from './sql/recount-batches.js';
export {
  moveToNewBatches,
  reopenFailedLetters,
  reopenUnknownLetters,
} from './sql/send-letters-again.js';
export { settleLetters, type Settled } from './sql/settle-letters.js';
export { tallyCampaigns, type Tally } from './sql/tally-campaigns.js';
