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
   * A crowd larger than this goes as two groups. Kept whole, its callers would all wait together and
   * all come back together, and this process and the database would only ever work in turn.
   */
  halveAbove?: number;
  /** True when one item may have caused the error: the halves are then run apart from the queue. */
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
      setImmediate(() => void this.drain());
    });
  }

  /** For an item that has stalled a group before and must not stall another. */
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
    const most = length > halveAbove ? Math.ceil(length / 2) : length;
    let weight = 0;
    const last = this.waiting.findIndex(({ item }) => (weight += weigh?.(item) ?? 1) >= maxWeight);
    return this.waiting.splice(0, last === -1 ? most : Math.min(most, last + 1));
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
