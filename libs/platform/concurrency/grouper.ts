import { groupBy } from '#platform/units';
import { runOutsideLane } from './current-lane.js';
import { FairQueue } from './fair-queue.js';

interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

interface GroupRules<Item> {
  /** A group closes once its items weigh this much. An item weighs 1 unless `weigh` says otherwise. */
  maxWeight?: number;
  weigh?: (item: Item) => number;
  /** Lanes take turns to fill a group, so that none waits for all of another's items. */
  laneOf?: (item: Item) => string;
  /**
   * More waiting items than this run as two groups. As one group, their callers would all wait and
   * all come back together, so this process and the database would take turns and never overlap.
   */
  halveAbove?: number;
  /** True when one item may have caused the error: each half is then retried outside the queue. */
  splitOn?: (error: unknown) => boolean;
}

/**
 * Items that arrive while a run is in flight share the next run. An idle grouper waits only for the
 * current turn of the event loop. `run` answers with one result per item, in order.
 */
export class Grouper<Item, Result> {
  private readonly waiting = new FairQueue<Waiting<Item, Result>>();
  private running = false;

  constructor(
    private readonly run: (items: Item[]) => Promise<Result[]>,
    private readonly rules: GroupRules<Item> = {},
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push(this.rules.laneOf?.(item) ?? '', { item, resolve, reject });
      if (this.running) return;
      this.running = true;
      setImmediate(() => void runOutsideLane(() => this.drain()));
    });
  }

  /** Runs an item by itself, outside the queue: for one that has held up a group before. */
  alone(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => void this.settle([{ item, resolve, reject }]));
  }

  private async drain(): Promise<void> {
    while (this.waiting.size > 0) await this.settle(this.nextGroup());
    this.running = false;
  }

  private nextGroup(): Waiting<Item, Result>[] {
    const { maxWeight = 1000, weigh, halveAbove = Infinity } = this.rules;
    const { size } = this.waiting;
    const maxItems = size > halveAbove ? Math.ceil(size / 2) : size;
    const group: Waiting<Item, Result>[] = [];
    for (let weight = 0; weight < maxWeight && group.length < maxItems;) {
      const next = this.waiting.shift() as Waiting<Item, Result>;
      weight += weigh?.(next.item) ?? 1;
      group.push(next);
    }
    return group;
  }

  private async settle(group: Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await this.run(group.map(({ item }) => item));
      group.forEach(({ resolve }, index) => resolve(results[index] as Result));
    } catch (error) {
      if (group.length > 1 && this.rules.splitOn?.(error)) void this.settleHalves(group);
      else for (const { reject } of group) reject(error);
    }
  }

  private async settleHalves(group: Waiting<Item, Result>[]): Promise<void> {
    for (const half of this.halvesOf(group)) await this.settle(half);
  }

  /** Lanes are parted first, the shortest in front, so that none waits while another's faults are found one by one. */
  private halvesOf(group: Waiting<Item, Result>[]): Waiting<Item, Result>[][] {
    const byLane = groupBy(group, ({ item }) => this.rules.laneOf?.(item));
    const lanes = [...byLane.values()].sort((a, b) => a.length - b.length);
    const parts = lanes.length > 1 ? lanes : group.map((waiting) => [waiting]);
    const middle = parts.length >> 1;
    return [parts.slice(0, middle).flat(), parts.slice(middle).flat()];
  }
}
