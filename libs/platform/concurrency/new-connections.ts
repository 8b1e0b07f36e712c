import { setImmediate as nextPass } from 'node:timers/promises';

// Only so many connections are accepted in each pass of the event loop. While they keep coming, other
// work sits passes out, or a new client would wait many long passes for those that are ahead of it.

let connections = 0;

/** Lasts until a pass brings no connection. It is shared, or those who wait would fill one another's. */
class AcceptingWait {
  current?: Promise<void>;

  constructor(private readonly mostMs: number) {}

  join(): Promise<void> {
    return (this.current ??= this.run());
  }

  private async run(): Promise<void> {
    const end = performance.now() + this.mostMs;
    // This pass may have had its connections already.
    await nextPass();
    for (let seen = -1; seen < connections && performance.now() < end;) {
      seen = connections;
      await nextPass();
    }
    this.current = undefined;
  }
}

const ofBusyLanes = new AcceptingWait(100);
/** Short, as every account's statements wait for it, and a transaction has many. */
const ofStatements = new AcceptingWait(20);

export function noteNewConnection(): void {
  connections++;
  void ofStatements.join();
}

export const countConnections = () => connections;

export const letConnectionsIn = () => ofBusyLanes.join();

/** Awaited before a statement. On busy cores that hands the core to Postgres, which makes the pass a long one. */
export const afterNewConnections = () => ofStatements.current;
