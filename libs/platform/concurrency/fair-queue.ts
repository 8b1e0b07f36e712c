/** A rank that has been passed over this many times in a row goes next, so that none starves. */
const MAX_PASSED_OVER = 9;

interface Line<Item> {
  rank: number;
  items: Item[];
  passedOver: number;
}

/** Lanes take turns, so a long line delays no other. Within a lane, the lowest rank goes first. */
export class FairQueue<Item> {
  size = 0;
  /** Each lane's lines, by rank. None is empty. */
  private readonly lanes = new Map<string, Line<Item>[]>();

  push(lane: string, item: Item, rank = 0): void {
    let lines = this.lanes.get(lane);
    if (!lines) this.lanes.set(lane, (lines = []));
    this.size++;
    const line = lines.find((each) => each.rank === rank);
    if (line) {
      line.items.push(item);
      return;
    }
    lines.push({ rank, items: [item], passedOver: 0 });
    lines.sort((a, b) => a.rank - b.rank);
  }

  peek(): Item | undefined {
    const [lines = []] = this.lanes.values();
    return nextOf(lines)?.items[0];
  }

  shift(): Item | undefined {
    const [first] = this.lanes;
    if (!first) return undefined;
    const [lane, lines] = first;
    const next = nextOf(lines);
    for (const line of lines) line.passedOver = line === next ? 0 : line.passedOver + 1;
    const item = next?.items.shift();
    this.size--;
    if (this.lanes.size === 1 && next?.items.length) return item;
    // A map keeps insertion order, so putting the lane back moves it to the end.
    this.lanes.delete(lane);
    this.keep(lane, lines);
    return item;
  }

  /** Lane by lane, and within each by rank. */
  *[Symbol.iterator](): Iterator<Item> {
    for (const lines of this.lanes.values()) for (const { items } of lines) yield* items;
  }

  /** Takes out the items that match, and gives them. */
  remove(matches: (item: Item) => boolean): Item[] {
    const removed: Item[] = [];
    for (const [lane, lines] of this.lanes) {
      for (const line of lines) {
        for (const item of line.items.splice(0)) (matches(item) ? removed : line.items).push(item);
      }
      this.keep(lane, lines);
    }
    this.size -= removed.length;
    return removed;
  }

  private keep(lane: string, lines: Line<Item>[]): void {
    const left = lines.filter(({ items }) => items.length > 0);
    if (left.length > 0) this.lanes.set(lane, left);
    else this.lanes.delete(lane);
  }
}

const nextOf = <Item>(lines: Line<Item>[]) =>
  lines.find(({ passedOver }) => passedOver >= MAX_PASSED_OVER) ?? lines[0];
