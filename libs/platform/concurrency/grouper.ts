import { runOutsideLane } from './current-lane.js';

interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

interface GroupRules<Item> {
  /** A group closes once its items weigh this much. An item weighs 1 unless `weigh` says otherwise. */
  maxWeight?: number;
  weigh?: (item: Item) => number;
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
  private readonly waiting: Waiting<Item, Result>[] = [];
  private running = false;

  constructor(
    private readonly run: (items: Item[]) => Promise<Result[]>,
    private readonly rules: GroupRules<Item> = {},
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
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
    while (this.waiting.length > 0) await this.settle(this.nextGroup());
    this.running = false;
  }

  private nextGroup(): Waiting<Item, Result>[] {
    const { maxWeight = 1000, weigh, halveAbove = Infinity } = this.rules;
    const { length } = this.waiting;
    const maxItems = length > halveAbove ? Math.ceil(length / 2) : length;
    let weight = 0;
    const last = this.waiting.findIndex(({ item }) => (weight += weigh?.(item) ?? 1) >= maxWeight);
    return this.waiting.splice(0, last === -1 ? maxItems : Math.min(maxItems, last + 1));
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
    const middle = group.length >> 1;
    await this.settle(group.slice(0, middle));
    await this.settle(group.slice(middle));
  }
}
