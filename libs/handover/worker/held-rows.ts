import { countWork } from '#platform/concurrency';
import type { Capacity } from '../channel.js';

export interface Place {
  accountId: string;
  lane: string;
}

export interface Share extends Place {
  rows: number;
}

interface Holding {
  rows: number;
  byLane: Map<string, number>;
}

/** How many rows a worker holds for one channel, by account and lane, and who is waiting for room. */
export class HeldRows {
  total = 0;
  private readonly capacity: Capacity & { perAccount: number };
  private readonly byAccount = new Map<string, Holding>();
  private waiting: { share: Share; admit: () => void }[] = [];

  constructor(capacity: Capacity) {
    this.capacity = { perAccount: capacity.perLane, ...capacity };
  }

  ofAccount(accountId: string): number {
    return this.byAccount.get(accountId)?.rows ?? 0;
  }

  ofLane({ accountId, lane }: Place): number {
    return this.byAccount.get(accountId)?.byLane.get(lane) ?? 0;
  }

  /** How many more rows fit before even an account that holds nothing has to wait. */
  get spare(): number {
    return Math.max(2 * this.capacity.total - this.total, 0);
  }

  /** Resolves once the lane has room, with the rows already counted. */
  reserve(share: Share): Promise<void> {
    return new Promise((admit) => {
      if (!this.admitIfRoom({ share, admit })) this.waiting.push({ share, admit });
    });
  }

  add({ accountId, lane }: Place, rows: number): void {
    const holding = this.byAccount.get(accountId) ?? { rows: 0, byLane: new Map<string, number>() };
    const held = (holding.byLane.get(lane) ?? 0) + rows;
    if (held === 0) holding.byLane.delete(lane);
    else holding.byLane.set(lane, held);
    holding.rows += rows;
    if (holding.rows === 0) this.byAccount.delete(accountId);
    else this.byAccount.set(accountId, holding);
    this.total += rows;
    countWork(accountId, rows);
  }

  remove(place: Place, rows: number): void {
    this.add(place, -rows);
    if (this.waiting.length > 0)
      this.waiting = this.waiting.filter((job) => !this.admitIfRoom(job));
  }

  /** True once half of the lane's room is free. Waiting for that keeps claims from being tiny. */
  hasRoomForMore(place: Place, room = this.capacity.perLane): boolean {
    return this.ofLane(place) <= room / 2;
  }

  /**
   * Divides the worker among the accounts, and each account's part among its lanes. Rows that are held
   * cannot be taken back, so whoever is under their part gets rows even when others have filled the
   * worker: that is what keeps an urgent message from waiting behind their backlogs.
   */
  share(lanesByAccount: Map<string, string[]>): Share[] {
    const { total, perAccount } = this.capacity;
    const others = [...this.byAccount].filter(([id]) => !lanesByAccount.has(id));
    const heldByOthers = others.map(([, { rows }]) => rows);
    const part = Math.min(fairLevel(total, lanesByAccount.size, heldByOthers), perAccount);

    const shares: Share[] = [];
    let { spare } = this;
    for (const [accountId, lanes] of lanesByAccount) {
      // The last of the spare room is kept for accounts that hold nothing, at a row each.
      const least = spare > 0 && this.ofAccount(accountId) === 0 ? 1 : 0;
      const most = Math.max(spare - Math.ceil(total / 2), least);
      for (const share of this.shareAmongLanes(accountId, lanes, part, most)) {
        shares.push(share);
        spare -= share.rows;
      }
    }
    return shares;
  }

  private shareAmongLanes(accountId: string, lanes: string[], part: number, most: number): Share[] {
    const held = [...(this.byAccount.get(accountId)?.byLane ?? [])];
    const heldByOthers = held.filter(([lane]) => !lanes.includes(lane)).map(([, rows]) => rows);
    const level = Math.min(fairLevel(part, lanes.length, heldByOthers), this.capacity.perLane);
    const counted = held.reduce((sum, [, rows]) => sum + Math.min(rows, level), 0);

    let room = Math.min(part - counted, most);
    return lanes.flatMap((lane) => {
      const place = { accountId, lane };
      const rows = Math.min(level - this.ofLane(place), room);
      if (rows <= 0 || !this.hasRoomForMore(place, level)) return [];
      room -= rows;
      return [{ ...place, rows }];
    });
  }

  private admitIfRoom({ share, admit }: HeldRows['waiting'][number]): boolean {
    const { total, perAccount, perLane } = this.capacity;
    const lanes = this.byAccount.get(share.accountId)?.byLane.size ?? 1;
    if (this.total >= total || this.ofAccount(share.accountId) >= perAccount) return false;
    if (this.ofLane(share) >= Math.min(perLane, perAccount / lanes)) return false;
    this.add(share, share.rows);
    admit();
    return true;
  }
}

/**
 * How many of `capacity` places each asker may have, if those who ask share equally what the others
 * leave. Of what another holds, only as much counts as an asker could have. It is at least 1.
 */
function fairLevel(capacity: number, askers: number, heldByOthers: number[]): number {
  let left = capacity;
  let sharers = askers + heldByOthers.length;
  for (const held of heldByOthers.toSorted((a, b) => a - b)) {
    if (held >= left / sharers) break;
    left -= held;
    sharers--;
  }
  return Math.max(Math.floor(left / sharers), 1);
}
