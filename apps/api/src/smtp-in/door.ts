import { keylessAt, runInTurn } from '#platform/concurrency';
import { Arrivals } from './arrivals.js';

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

/** A line in which connections wait until they have logged in. The doors take turns on the event loop. */
export class Door {
  private readonly caller: string;
  private readonly arrivals = new Arrivals();
  private waiting = 0;
  private longest = { line: 0, at: 0 };

  constructor(name: string) {
    this.caller = keylessAt(`SMTP of ${name}`);
  }

  /** A burst gives way to those that come after it, and most of all a burst from one address. */
  enter(isInBurstOfAddress = false): Visit {
    const isInBurst = this.arrivals.addAndIsBurst();
    const kind = isInBurst ? 'burst' : 'ordinary';
    return {
      run: (step) => this.run(step, Number(isInBurst) + Number(isInBurstOfAddress)),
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
