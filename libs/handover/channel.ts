import type { Transaction } from '#platform/database';

/** What the API, which only queues work, must know of a channel. */
export interface ChannelSpec {
  /** Names its rows in `handovers`, and its BullMQ queue. */
  readonly name: string;
  readonly idsPerJob: number;
}

export type HandoverState =
  'queued' | 'claimed' | 'handing_over' | 'sent' | 'failed' | 'unknown' | 'canceled';

/** The right to hand one message (or batch) over. It is renewed for as long as the work runs. */
export interface Lease<Progress = unknown, Mark = unknown> {
  readonly id: string;
  readonly accountId: string;
  readonly lane: string;
  /** Differs for every claim of this row. */
  readonly token: string;
  /** 1 on the first claim. Taking over a marked row continues the attempt that marked it. */
  readonly attempt: number;
  /** What earlier attempts saved, such as the state of each recipient. */
  readonly progress: Progress | null;
  /**
   * Set when an earlier holder marked the row and never recorded a clear answer. The message may
   * have gone: ask the carrier, or answer `unknown`.
   */
  readonly priorMark: Mark | null;
  /** The row was past `expires_at` when claimed. It cannot be marked; answer `failed`. */
  readonly expired: boolean;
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
  /** For people: the relay's reply, or the reason. Kept in the row's history. */
  detail?: string;
  progress?: Progress;
  /** Passed to the channel's `recordAlongside`, in the same transaction. */
  alongside?: unknown;
}

export type Outcome<Progress = unknown> = Finding<Progress> &
  (
    | { state: 'sent' | 'failed' | 'unknown' | 'canceled' }
    /** Known not to have gone (beyond what `progress` says): try again after the delay. */
    | { state: 'queued'; delayMs: number }
    /** Marked, and the carrier cannot be asked just now: keep the mark and ask after the delay. */
    | { state: 'handing_over'; delayMs: number }
  );

// Declared as a method, so that a channel with its own progress and mark is still a `Channel`.
export type HandOverOne<Progress, Mark> = {
  step(lease: Lease<Progress, Mark>): Promise<void>;
}['step'];

/** What a kind of mail supplies to be handed over under leases. */
export interface Channel<Progress = unknown, Mark = unknown> {
  readonly spec: ChannelSpec;
  /** How many rows a worker holds at once, over all lanes and for one. Keep `perLane` the smaller. */
  readonly capacity: { total: number; perLane: number };

  /**
   * Reads what freshly claimed rows need, and gives the step that hands one of them over and records
   * it. A lease that the step leaves without a record, by return or by a throw, is queued again if
   * it is unmarked, and otherwise comes back with `priorMark` set.
   */
  prepare(leases: Lease<Progress, Mark>[]): Promise<HandOverOne<Progress, Mark>>;

  /** Stores what must commit with outcomes, such as webhook events. May give an after-commit step. */
  recordAlongside?(tx: Transaction, alongside: unknown[]): Promise<(() => void) | undefined>;

  /** Reasons why parts of these rows failed although the row was sent, for Bull Board to show. */
  faultsWithin?(ids: string[]): Promise<string[]>;

  /** Why nothing can be handed over just now. While it says so, rows stay queued. */
  trouble?(): string | undefined;
}
