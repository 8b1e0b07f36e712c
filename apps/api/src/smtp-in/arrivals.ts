const ORDINARY_IN_A_WINDOW = 20;
const WINDOW_MS = 250;

/** Tells a burst of connections from ordinary ones. */
export class Arrivals {
  private count = 0;
  private windowEndsAt = 0;

  addAndIsBurst(): boolean {
    const now = performance.now();
    if (now >= this.windowEndsAt) [this.count, this.windowEndsAt] = [0, now + WINDOW_MS];
    return ++this.count > ORDINARY_IN_A_WINDOW;
  }
}
