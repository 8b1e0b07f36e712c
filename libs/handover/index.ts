export {
  MarkRefused,
  type Addition,
  type AttemptKind,
  type Channel,
  type ChannelHealth,
  type ChannelSpec,
  type DecisionKind,
  type PeerHealth,
  type RowAtAttempt,
  type HandoverState,
  type Lease,
  type Outcome,
} from './channel.js';
export { CircuitBreaker } from './circuit-breaker.js';
export { Handover, type HistoryEntry } from './handover.entity.js';
export { HandoverModule } from './handover.module.js';
export { Jobs, type JobData } from './jobs.js';
export { ResolveDto, RetryDto } from './resolve.dto.js';
export { amendUnlessHandingOver, type Amendment } from './sql/amend.js';
export {
  cancelUnmarked,
  requeueClaimed,
  requeueUnsent,
  rescheduleIfWaiting,
  settleUnknown,
} from './sql/decide.js';
export { deleteHandoversFrom } from './sql/delete-handovers.js';
export { eraseHandoversFrom } from './sql/erase-handovers.js';
export { insertHandovers, insertHandoversFrom } from './sql/insert-handovers.js';
export { lockHandovers } from './sql/lock-handovers.js';
export { moveFinishedToTest } from './sql/move-to-test.js';
export { isPaused, isPausedSql, setPaused } from './sql/pause.js';
export { restartRepeatable } from './sql/restart-repeatable.js';
export { lockFreeHandovers, reviseUnlessHandingOver, type Revision } from './sql/revise.js';
export { LATER, READY, secondOf, SUSPECT } from './sql/waiting.js';
export { wakeBlocked } from './sql/wake-blocked.js';
export { channelFor, liveChannelOf, TEST_PREFIX, withTestChannel } from './test-channels.js';
export { Channels } from './worker/channels.js';
