export { IdempotencyModule } from './idempotency.module.js';

export { GroupCommit, type GroupWriter } from './keys/group-commit.js';
export { Idempotency } from './keys/idempotency.js';
export type { Answer, KeyBid, KeyedRequest, KeyPolicy, Receipt } from './keys/key.js';
export { deleteLongExpiredKeys } from './keys/sql/delete-expired-keys.js';
export { listKeyUses } from './keys/sql/list-key-uses.js';

export { CHANNELS, MarkRefused } from './handover/channel.js';
export type { Channel, ChannelName, HandoverState, Lease, Outcome } from './handover/channel.js';
export { Dispatcher } from './handover/dispatcher.js';
export { Handover, type HistoryEntry } from './handover/handover.entity.js';
export type { HeldLease } from './handover/held-lease.js';
export { ResolveDto } from './handover/resolve.dto.js';
export { claimExpired, claimLapsedMarked, claimOldestDue } from './handover/sql/claim.js';
export {
  cancelUnmarked,
  requeueClaimed,
  requeueUnsent,
  rescheduleIfWaiting,
  settleUnknown,
} from './handover/sql/decide.js';
export { findWaitingLanes } from './handover/sql/find-waiting-lanes.js';
export { insertHandovers, insertHandoversFrom } from './handover/sql/insert-handovers.js';
export { isPaused, setPaused } from './handover/sql/pause.js';
export { reportWorker } from './handover/sql/report-worker.js';
export { requeueLapsedUnmarked } from './handover/sql/requeue-lapsed-unmarked.js';

export { Jobs, type JobData } from './queue/jobs.js';
export { RECONNECT_MS, RedisLink } from './queue/redis-link.js';
export { Tallies } from './tallies/tallies.js';
