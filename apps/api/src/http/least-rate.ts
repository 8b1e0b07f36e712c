import { KB } from '#platform/units';

const LEAST_BYTES = 64 * KB;

/** Judges a client that the server is waiting for. An idle timeout would be met by a byte now and then. */
export class LeastRate {
  static readonly WINDOW_MS = 30_000;
  private since?: { time: number; bytes: number };

  constructor(private readonly windowMs = LeastRate.WINDOW_MS) {}

  /** The server is not waiting for the client just now. */
  restart(): void {
    this.since = undefined;
  }

  /** Ask at intervals, with all the bytes that have moved so far. */
  isTooSlow(bytes: number): boolean {
    const time = performance.now();
    if (!this.since || bytes - this.since.bytes >= LEAST_BYTES) this.since = { time, bytes };
    return time - this.since.time >= this.windowMs;
  }
}
