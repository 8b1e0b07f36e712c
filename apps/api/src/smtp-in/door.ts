import { keylessAt, runInTurn } from '#platform/concurrency';

/** Connections past this many in a window are a burst. They give way to those that come after it. */
const ORDINARY_ARRIVALS = 20;
const WINDOW_MS = 250;
const RANKS = { ordinary: 0, burst: 1 };

const REST_MS_PER_WAITING = 0.2;
const MAX_REST_MS = { ordinary: 25, burst: 200 };
/** A client is back in line only some time after its login, so a line that has just gone still counts. */
const LINE_HALF_LIFE_MS = 500;

/** One connection's place at a door. */
export interface Visit {
  run(step: () => void): void;
  /**
   * How long its login keeps the account's next one waiting. Clients that connect for every message then
   * come back about as fast as the line moves, and do their waiting where their account is known.
   */
  loginRestMs(): number;
}

/**
 * The line in which one address's connections wait until they have logged in. Nobody knows yet whose
 * they are, and with a single line a login would wait behind thousands of others' at each of its steps.
 */
export class Door {
  private readonly caller: string;
  private window = { endsAt: 0, arrivals: 0 };
  private waiting = 0;
  private longest = { line: 0, at: 0 };

  constructor(address: string) {
    this.caller = keylessAt(`SMTP from ${address}`);
  }

  enter(): Visit {
    const now = performance.now();
    if (now >= this.window.endsAt) this.window = { endsAt: now + WINDOW_MS, arrivals: 0 };
    const kind = ++this.window.arrivals > ORDINARY_ARRIVALS ? 'burst' : 'ordinary';
    return {
      run: (step) => this.run(step, RANKS[kind]),
      loginRestMs: () =>
        Math.min(Math.floor(this.recentLine * REST_MS_PER_WAITING), MAX_REST_MS[kind]),
    };
  }

  private run(step: () => void, rank: number): void {
    this.waiting++;
    const begin = () => {
      this.longest = { line: this.recentLine, at: performance.now() };
      this.waiting--;
      step();
    };
    void runInTurn(this.caller, begin, rank);
  }

  private get recentLine(): number {
    const { line, at } = this.longest;
    return Math.max(this.waiting, line / 2 ** ((performance.now() - at) / LINE_HALF_LIFE_MS));
  }
}
