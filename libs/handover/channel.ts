import type { Transaction } from '#platform/database';

/** What the API, which only queues work, must know of a channel. */
export interface ChannelSpec {
  /** Names its rows in `handovers`, and its BullMQ queue. */
  readonly name: string;
  readonly idsPerJob: number;
  /** Where the rows of test accounts go, if they must be kept apart. */
  readonly forTests?: ChannelSpec;
}

export type HandoverState =
  'queued' | 'claimed' | 'handing_over' | 'sent' | 'failed' | 'unknown' | 'canceled';

/** What one attempt did, where the row's state does not tell. Any other is just an `attempt`. */
export type AttemptKind = 'attempt' | 'taken' | 'partly_taken' | 'unanswered' | 'peer_unavailable';

/** A change that no attempt made. `revised` is any other, such as one that a later report brings. */
export type DecisionKind = 'marked_sent' | 'resent' | 'retried' | 'canceled' | 'revised';

/** The right to hand one row's message over to a peer. It is renewed for as long as the work runs. */
export interface Lease<Progress = unknown, Mark = unknown> {
  readonly id: string;
  readonly accountId: string;
  readonly lane: string;
  /** Differs for every claim of this row. */
  readonly token: string;
  /** 1 on the first claim. Taking over a marked row continues the attempt that marked it. */
  readonly attempt: number;
  /** What earlier attempts saved, such as which parts have gone. */
  readonly progress: Progress | null;
  /**
   * Set when an earlier holder marked the row and never recorded a clear answer. The message may
   * have gone: ask the peer, or answer `unknown`.
   */
  readonly priorMark: Mark | null;
  /** The row was past `expires_at` when claimed. It cannot be marked; answer `failed`. */
  readonly expired: boolean;
  /** Its last outcome was `blocked`, and nothing has woken it since. */
  readonly wasBlocked: boolean;
  /** True once starting is pointless: the lease is lost, or the worker is stopping or paused. */
  readonly revoked: boolean;

  /**
   * Commits "handing over", with the evidence a successor would need. Call it before every
   * irreversible step, and take that step only if it resolves. It rejects with `MarkRefused` when the
   * lease is gone, or the row is canceled, expired or paused.
   */
  mark(mark: Mark, progress?: Progress): Promise<void>;

  /** Commits the outcome, waiting out a database outage. False if the row has moved on. */
  record(outcome: Outcome<Progress>): Promise<boolean>;
}

export class MarkRefused extends Error {}

interface Finding<Progress> {
  /** For people: the peer's reply, or the reason. Kept in the row's history. */
  detail?: string;
  /** Kept beside `detail`, so that no reader has to work out from its words what happened. */
  kind?: AttemptKind;
  progress?: Progress;
  /** Part of it needs a person's decision, while the rest is still being tried. */
  partlyUnknown?: boolean;
  /** Passed to the channel's `recordAlongside`, in the same transaction. */
  alongside?: unknown;
  /** `alongside` goes to the channel's `addToStatement` instead, which spares the transaction. */
  fitsStatement?: boolean;
  /** How many plain records it takes as long to commit as. 1 if left out. */
  weight?: number;
}

export type Outcome<Progress = unknown> = Finding<Progress> &
  (
    | { state: 'sent' | 'failed' | 'unknown' | 'canceled' }
    /**
     * Known not to have gone (beyond what `progress` says): try again after the delay. A `blocked` row
     * waits through no fault of its own, so it still counts as backlog, and `wakeBlocked` ends its delay.
     */
    | { state: 'queued'; delayMs: number; blocked?: boolean }
    /** Marked, and the peer cannot be asked just now: keep the mark and ask after the delay. */
    | { state: 'handing_over'; delayMs: number }
  );

/** How one of the places that a channel hands over to is doing, as one worker sees it. */
export interface PeerHealth {
  name: string;
  /** Why it takes nothing. */
  trouble?: string;
  /** Why it turns some messages away, although it is not in trouble. */
  notice?: string;
  /** When it last took a message from this worker, in milliseconds since 1970. */
  lastTookAt?: number;
  /** The most addressees that it is given in a second, if there is a most. */
  pace?: number;
  /** The pace is what its own refusals have taught, not a setting. */
  isThrottling?: boolean;
  /** The most addressees that it is given in 24 hours. */
  dailyLimit?: number;
}

export interface ChannelHealth {
  /** Nothing can be handed over just now, so rows are left queued for other workers. */
  stopped: boolean;
  peers: PeerHealth[];
}

/** What a channel stores in the very statement that records outcomes. */
export interface Addition {
  /** SQL. Unless it is true, no outcome is recorded, and each is tried again with `recordAlongside`. */
  condition?: string;
  /** They may read the ids in `recorded`. Run again after a lost answer, they must store nothing twice. */
  ctes: string[];
  /** From `$4` on. */
  values: unknown[];
  afterCommit?(recordedIds: Set<string>): void;
}

/** A row, and the attempt at which it was seen. */
export interface RowAtAttempt {
  id: string;
  attempt: number;
}

// Declared as a method, so that a channel with its own progress and mark is still a `Channel`.
export type HandOverOne<Progress, Mark> = {
  step(lease: Lease<Progress, Mark>): Promise<void>;
}['step'];

/** How many rows a worker holds at once. */
export interface Capacity {
  total: number;
  perLane: number;
  /** Over all of an account's lanes; `perLane` if left out. Keep it below `total`. */
  perAccount?: number;
  /** The most that may be marked and not recorded, and so the most unknowns that a crash can leave. */
  marked?: number;
}

/** What a kind of message supplies to be handed over under leases. */
export interface Channel<Progress = unknown, Mark = unknown> {
  readonly spec: ChannelSpec;
  readonly capacity: Capacity;

  /**
   * Reads what freshly claimed rows need, and gives the step that hands one of them over and records
   * it. A lease that the step leaves without a record, by return or by a throw, is queued again if
   * it is unmarked, and otherwise comes back with `priorMark` set.
   */
  prepare(leases: Lease<Progress, Mark>[]): Promise<HandOverOne<Progress, Mark>>;

  /**
   * Does all the work on a row that needs no peer, and throws the result away. It is for a row that may
   * be killing its workers: once it has passed, a crash while the peer is slow is not held against it.
   */
  rehearse?(lease: Lease<Progress, Mark>): Promise<void>;

  /** Records as failed a row that kills its workers, without reading its content. */
  setAside?(lease: Lease<Progress, Mark>, reason: string): Promise<unknown>;

  /** Stores what must commit with outcomes, such as webhook events. May give an after-commit step. */
  recordAlongside?(tx: Transaction, alongside: unknown[]): Promise<(() => void) | undefined>;

  /**
   * The same in one round trip, from what is in memory. Such an outcome is recorded only under a lease
   * that has never ended, so whoever changes a claimed message must end its lease.
   */
  addToStatement?(alongside: unknown[]): Addition;

  /** Those of these rows of which parts failed although the row was sent. Their job fails too. */
  findPartlyFailed?(ids: string[]): Promise<string[]>;

  /** For Bull Board's Retry: queues failed rows again, unless they have moved past that attempt. */
  retryFailed?(rows: RowAtAttempt[]): Promise<unknown>;

  /** While this is true, the account's queued rows are left for later or for other workers. */
  isResting?(accountId: string): boolean;

  health?(): ChannelHealth;
}
