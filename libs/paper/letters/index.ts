export {
  BatchRun,
  type BatchLease,
  type RunResult,
  type Mark,
  type PrintServices,
} from './batch-run.js';
export { noteCarrierInUse, readCarrierLimits, withinLimits } from './carrier-limits.js';
export { eventsOfEndedLetters, letterEventData, type LetterSelection } from './letter-events.js';
export { hasUnindexedLetters, indexLetters, type SearchScope } from './search/index-letters.js';
export { cancelLetter, isMarked, lockLetters, readGeneration } from './sql/change-letter.js';
export {
  findEarlierLetters,
  isReplaced,
  readUnsentRecipients,
  replaceUnsentLetters,
  wasCanceled,
} from './sql/earlier-letters.js';
export {
  blankLetters,
  groupByCampaign,
  lettersTo,
  lockBatchesOf,
  isUnsent,
  readAddressees,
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
export { findLetter, type LetterRow } from './sql/find-letters.js';
export { freezeLetters, type Intake, type PassedOver } from './sql/freeze-letters.js';
export {
  findFrozenDesign,
  findSingleDesign,
  frozenDesignsInUse,
  type FrozenDesign,
} from './sql/frozen-designs.js';
export {
  findReadyDesigns,
  gatherLetters,
  measureUngathered,
  type ReadyDesign,
} from './sql/gather-letters.js';
export { haltBatches, resumeBatches, setBatchDelay } from './sql/halt-batches.js';
export { insertBatches, MAX_BATCH_BYTES, PRINT_CHANNEL } from './sql/insert-batches.js';
export { INSERT_SINGLE_LETTERS, type NewSingleLetter } from './sql/insert-single-letters.js';
export { LETTER_KINDS, listLetters, type LetterFilter } from './sql/list-letters.js';
export { addLetterScansFrom, LETTER_ORIGINS } from './sql/letter-scans.js';
export { findPrintTime } from './sql/print-time.js';
export { findFinishedBatches, readHalt, readOpenLetters, readSettled } from './sql/read-batch.js';
export {
  mayBeRendered,
  lettersHoldingCounts,
  removeLetterContentHolding,
  removeOldLetterContent,
} from './sql/remove-letter-content.js';
export {
  moveLeftOutLetters,
  moveToNewBatches,
  reopenFailedLetters,
  reopenUnknownLetters,
  returnToWaiting,
} from './sql/send-letters-again.js';
export { carryCharge, settleQuota } from './sql/settle-quota.js';
export { settleLetters, type Settled } from './sql/settle-letters.js';
export { findEndedCampaigns, readProgress, type CampaignProgress } from './sql/read-progress.js';
export { findTracked, storeTracked, type Tracked } from './sql/tracking.js';
export { BatchView, batchView, LetterCounts, LetterView } from './views.js';
export {
  countLeftOutRows,
  hasUnindexedRows,
  indexLeftOutRows,
  readAllLeftOutRows,
  readLeftOutHeaders,
  readLeftOutRows,
  type LeftOutCount,
  type LeftOutFilter,
  type LeftOutReason,
  type LeftOutRow,
} from './left-out/read-rows.js';
export {
  eraseLeftOutRows,
  countLeftOutRowsOf,
  removeOldLeftOutRows,
} from './left-out/remove-rows.js';
export { matcherOf } from './search/words.js';
export { readForCopy, type CopiedLetter } from './sql/read-for-copy.js';
