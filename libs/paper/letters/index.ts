export {
  BatchRun,
  type BatchLease,
  type RunResult,
  type Mark,
  type PrintServices,
} from './batch-run.js';
export { noteCarrierInUse, readCarrierLimits, withinLimits } from './carrier-limits.js';
export {
  blankLetters,
  groupByCampaign,
  lettersTo,
  lockBatchesOf,
  readLettersToErase,
} from './sql/erase-letters.js';
export {
  findBatch,
  findBatches,
  findBatchFailures,
  LETTER_STATUSES,
  readBatches,
  type BatchRow,
  type LetterStatus,
} from './sql/find-batches.js';
export { findLetter, findLetters } from './sql/find-letters.js';
export { freezeLetters, type Intake } from './sql/freeze-letters.js';
export { haltBatches, resumeBatches, setBatchDelay } from './sql/halt-batches.js';
export { insertBatches, PRINT_CHANNEL } from './sql/insert-batches.js';
export { addLetterScansFrom, LETTER_ORIGINS } from './sql/letter-scans.js';
export { findPrintTime } from './sql/print-time.js';
export { findFinishedBatches, readHalt, readOpenLetters, readSettled } from './sql/read-batch.js';
export {
  mayBeRendered,
  removeLetterContentHolding,
  removeOldLetterContent,
} from './sql/remove-letter-content.js';
export {
  moveLeftOutLetters,
  moveToNewBatches,
  reopenFailedLetters,
  reopenUnknownLetters,
} from './sql/send-letters-again.js';
export { settleLetters, type Settled } from './sql/settle-letters.js';
export { findEndedCampaigns, readProgress, type CampaignProgress } from './sql/read-progress.js';
export { BatchView, batchView, LetterCounts, LetterView } from './views.js';
