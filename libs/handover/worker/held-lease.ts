import { MarkRefused, type Lease, type Outcome } from '../channel.js';
import type { ClaimedRow } from '../sql/claim.js';
import type { ChangeWriter } from './change-writer.js';

export interface Holder {
  readonly markedChanges: ChangeWriter;
  readonly unmarkedChanges: ChangeWriter;
  readonly leaseMs: number;
  readonly halted: boolean;
  ended(lease: HeldLease): void;
}

export class HeldLease implements Lease {
  readonly id: string;
  readonly accountId: string;
  readonly lane: string;
  readonly attempt: number;
  readonly progress: unknown;
  readonly priorMark: unknown;
  readonly expired: boolean;
  readonly wasBlocked: boolean;
  /** What this holder committed, once it has. */
  outcome?: Outcome;
  private marked: boolean;
  private changes: ChangeWriter;
  private recording?: Promise<boolean>;

  /** `renewedAt` is when the claim was sent, so this process always thinks the lease ends early. */
  constructor(
    row: ClaimedRow,
    readonly token: string,
    public renewedAt: number,
    private readonly holder: Holder,
  ) {
    this.id = row.id;
    this.accountId = row.accountId;
    this.lane = row.lane;
    this.attempt = row.attempt;
    this.progress = row.progress;
    this.priorMark = row.priorMark;
    this.expired = row.expired;
    this.wasBlocked = row.wasBlocked;
    this.marked = row.priorMark !== null;
    this.changes = holder.unmarkedChanges;
  }

  get revoked(): boolean {
    return this.holder.halted || this.lapsed;
  }

  async mark(mark: unknown, progress?: unknown): Promise<void> {
    if (this.recording) throw new MarkRefused('The outcome is already being recorded');
    const askedAt = performance.now();
    const change = { id: this.id, token: this.token, mark, progress };
    this.changes = this.holder.markedChanges;
    if (!(await this.changes.write({ change, accountId: this.accountId }))) {
      throw new MarkRefused('The lease is lost, or the message is canceled, expired or paused');
    }
    this.marked = true;
    this.renewedAt = Math.max(this.renewedAt, askedAt);
    // After a long freeze someone may already have been shown `unknown`, and have chosen to resend.
    if (this.lapsed) throw new MarkRefused('The lease ran out while the mark was being committed');
  }

  record(outcome: Outcome): Promise<boolean> {
    return (this.recording ??= this.commit(outcome));
  }

  /** Gives the row back unless it was recorded. A marked one keeps its mark for the next holder. */
  release(delayMs: number, detail?: string): Promise<boolean> {
    return this.record({ state: this.marked ? 'handing_over' : 'queued', delayMs, detail });
  }

  private get lapsed(): boolean {
    return performance.now() - this.renewedAt > this.holder.leaseMs;
  }

  private async commit(outcome: Outcome): Promise<boolean> {
    const { alongside, weight, ...finding } = outcome;
    try {
      const recorded = await this.changes.write({
        change: { id: this.id, token: this.token, ...finding },
        accountId: this.accountId,
        alongside,
        weight,
      });
      if (recorded) this.outcome = outcome;
      return recorded;
    } finally {
      this.holder.ended(this);
    }
  }
}
