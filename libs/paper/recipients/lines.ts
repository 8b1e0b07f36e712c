/** Runs the work for each name one at a time, in the order it came. */
export class Lines {
  private readonly lasts = new Map<string, Promise<unknown>>();

  async join<T>(name: string, work: () => Promise<T>): Promise<T> {
    const mine = (this.lasts.get(name) ?? Promise.resolve()).then(work, work);
    this.lasts.set(name, mine);
    try {
      return await mine;
    } finally {
      if (this.lasts.get(name) === mine) this.lasts.delete(name);
    }
  }
}
