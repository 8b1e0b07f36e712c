import type { Channel } from '../channel.js';

/** How many rows a worker holds for one channel, by lane, and who is waiting for room. */
export class HeldRows {
  total = 0;
  private readonly byLane = new Map<string, number>();
  private waiting: { lane: string; rows: number; admit: () => void }[] = [];

  constructor(private readonly capacity: Channel['capacity']) {}

  of(lane: string): number {
    return this.byLane.get(lane) ?? 0;
  }

  /** Resolves once the lane has room, with the rows already counted. */
  reserve(lane: string, rows: number): Promise<void> {
    return new Promise((admit) => {
      if (!this.admitIfRoom({ lane, rows, admit })) this.waiting.push({ lane, rows, admit });
    });
  }

  add(lane: string, rows: number): void {
    const held = this.of(lane) + rows;
    if (held === 0) this.byLane.delete(lane);
    else this.byLane.set(lane, held);
    this.total += rows;
  }

  remove(lane: string, rows: number): void {
    this.add(lane, -rows);
    if (this.waiting.length > 0)
      this.waiting = this.waiting.filter((job) => !this.admitIfRoom(job));
  }

  /** True once half of the lane's room is free. Waiting for that keeps claims from being tiny. */
  hasRoomForMore(lane: string): boolean {
    return this.of(lane) <= this.capacity.perLane / 2;
  }

  /**
   * Divides the free room among the lanes that can take more. One that holds nothing gets a row even when the rest
   * have filled the worker: that is what keeps an urgent message from waiting behind their backlogs.
   */
  share(lanes: string[]): { lane: string; rows: number }[] {
    const { total, perLane } = this.capacity;
    const withRoom = lanes
      .filter((lane) => this.hasRoomForMore(lane))
      .slice(0, Math.max(0, 2 * total - this.total));
    const each = Math.floor((total - this.total) / withRoom.length);
    return withRoom
      .map((lane) => {
        const held = this.of(lane);
        return { lane, rows: Math.max(held === 0 ? 1 : 0, Math.min(each, perLane - held)) };
      })
      .filter(({ rows }) => rows > 0);
  }

  private admitIfRoom({ lane, rows, admit }: HeldRows['waiting'][number]): boolean {
    if (this.total >= this.capacity.total || this.of(lane) >= this.capacity.perLane) return false;
    this.add(lane, rows);
    admit();
    return true;
  }
}
