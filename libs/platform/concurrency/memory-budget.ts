import { liveAccountOf } from '#platform/ids';
import { KB, MB } from '#platform/units';
import { FairShare, overloaded } from './fair-share.js';

/** Inputs up to this size are not counted, so that uploads never delay a short, urgent email. */
export const SMALL_INPUT_BYTES = 32 * KB;
/** How many lanes may each have one input past their share at a time. */
const MAX_EXEMPT = 3;

/** Each reader that waits has buffers of its connection's that are not counted. One lane may have half. */
const MAX_WAITING = 2048;

/** One request's share of a budget. */
export interface Hold {
  hasWaited: boolean;
  /** Counts more bytes. If it gives a promise, read no more until that resolves; it may be a 503. */
  grow(bytes: number): Promise<void> | undefined;
  release(): void;
}

/**
 * Bounds the bytes of input that each lane holds at once, by making its readers wait. One reader of
 * a lane is let past the bound, or several half-read inputs would wait on each other for ever.
 */
export class MemoryBudget {
  private readonly shares: FairShare;
  private readonly exempt = new Map<string, Hold>();
  private readonly waiting = new Set<() => void>();
  private readonly waiters = new FairShare({ size: MAX_WAITING });

  constructor(
    private readonly size = 48 * MB,
    private readonly waitMs = 20_000,
  ) {
    this.shares = new FairShare({ size, guaranteed: size / 12 });
  }

  /** An account and its test mode count as one, or they could keep two of the largest inputs at work. */
  open(caller: string): Hold {
    const lane = liveAccountOf(caller);
    const { shares, waiters, exempt, size } = this;
    let bytes = 0;
    let counted = 0;
    let released = false;
    const setCounted = (total: number) => {
      shares.add(lane, total - counted);
      counted = total;
    };
    const mayRead = () => {
      if (released || exempt.get(lane) === hold) return true;
      // Smaller inputs get twice the bound, so large uploads that fill it do not block them.
      if (shares.hasRoom(lane, bytes <= size / 32 ? size : 0)) return true;
      if (exempt.has(lane) || exempt.size >= MAX_EXEMPT) return false;
      exempt.set(lane, hold);
      setCounted(0);
      this.wake();
      return true;
    };
    const hold: Hold = {
      hasWaited: false,
      grow: (more) => {
        if (released) return Promise.reject(overloaded());
        bytes += more;
        if (bytes <= SMALL_INPUT_BYTES || exempt.get(lane) === hold) return undefined;
        setCounted(bytes);
        if (mayRead()) return undefined;
        hold.hasWaited = true;
        // Each waiting reader holds its last chunk, so there is an end to how many may wait.
        return shares.hasRoom(lane, 5 * size) && waiters.hasRoom(lane)
          ? this.waitUntil(lane, mayRead)
          : Promise.reject(overloaded());
      },
      release: () => {
        released = true;
        if (bytes <= SMALL_INPUT_BYTES) return;
        setCounted(0);
        if (exempt.get(lane) === hold) exempt.delete(lane);
        this.wake();
      },
    };
    return hold;
  }

  private waitUntil(lane: string, isReady: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = () => {
        this.waiting.delete(check);
        this.waiters.giveBack(lane);
        clearTimeout(timer);
      };
      const timer = setTimeout(() => {
        leave();
        reject(overloaded());
      }, this.waitMs);
      const check = () => {
        // Finding room can wake the others, and this one among them.
        if (!isReady() || !this.waiting.has(check)) return;
        leave();
        resolve();
      };
      this.waiting.add(check);
      this.waiters.add(lane, 1);
    });
  }

  private wake(): void {
    for (const check of this.waiting) check();
  }
}

/** Memory belongs to the process, so HTTP bodies, SMTP messages and downloads share one budget. */
export const inputBudget = new MemoryBudget();
