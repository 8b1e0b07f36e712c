import { unavailable } from '#platform/errors';

const MB = 1024 * 1024;
/** Inputs up to this size are not counted, so that uploads never delay a short, urgent email. */
export const SMALL_INPUT_BYTES = 32 * 1024;

/** One request's share of a budget. */
export interface Hold {
  hasWaited: boolean;
  /** Counts more bytes. If it gives a promise, read no more until that resolves; it may be a 503. */
  grow(bytes: number): Promise<void> | undefined;
  release(): void;
}

export const overloaded = () => unavailable('The server is overloaded. Retry shortly.');

/**
 * Bounds the bytes of input that are held at once, by making readers wait. One reader at a time is
 * let past the bound, or several half-read inputs would wait on each other for ever.
 */
export class MemoryBudget {
  private held = 0;
  private exempt?: Hold;
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly size = 24 * MB,
    private readonly waitMs = 20_000,
  ) {}

  open(): Hold {
    let bytes = 0;
    let counted = 0;
    let released = false;
    const setCounted = (total: number) => {
      this.held += total - counted;
      counted = total;
    };
    const mayRead = () => {
      // Smaller inputs get twice the bound, so large uploads that fill it do not block them.
      const bound = bytes <= this.size / 16 ? 2 * this.size : this.size;
      if (released || this.held <= bound) return true;
      if (this.exempt) return this.exempt === hold;
      this.exempt = hold;
      setCounted(0);
      this.wake();
      return true;
    };
    const hold: Hold = {
      hasWaited: false,
      grow: (more) => {
        if (released) return Promise.reject(overloaded());
        bytes += more;
        if (bytes <= SMALL_INPUT_BYTES || this.exempt === hold) return undefined;
        setCounted(bytes);
        if (mayRead()) return undefined;
        hold.hasWaited = true;
        return this.held > 6 * this.size ? Promise.reject(overloaded()) : this.waitUntil(mayRead);
      },
      release: () => {
        released = true;
        setCounted(0);
        if (this.exempt === hold) this.exempt = undefined;
        this.wake();
      },
    };
    return hold;
  }

  private waitUntil(isReady: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiting.delete(check);
        reject(overloaded());
      }, this.waitMs);
      const check = () => {
        if (!isReady()) return;
        this.waiting.delete(check);
        clearTimeout(timer);
        resolve();
      };
      this.waiting.add(check);
    });
  }

  private wake(): void {
    for (const check of this.waiting) check();
  }
}

/** Memory belongs to the process, so HTTP bodies, SMTP messages and downloads share one budget. */
export const inputBudget = new MemoryBudget();
