/** A Buffer costs some 200 bytes besides its own, and a client may send a few bytes at a time. */
const MAX_LOOSE_PIECES = 1024;

/** Gathers input as it comes, in memory that follows its length and not the number of its pieces. */
export class GatheredBytes {
  private readonly joined: Buffer[] = [];
  private readonly loose: Buffer[] = [];

  push(piece: Buffer): void {
    if (this.loose.push(piece) < MAX_LOOSE_PIECES) return;
    this.joined.push(Buffer.concat(this.loose.splice(0)));
  }

  /** Gives all of it, and keeps none. */
  take(): Buffer {
    return Buffer.concat([...this.joined.splice(0), ...this.loose.splice(0)]);
  }

  clear(): void {
    this.joined.length = this.loose.length = 0;
  }
}
