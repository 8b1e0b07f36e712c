/** The lane of a connection on which no valid key has been seen yet. */
export const KEYLESS = 'keyless';

/**
 * Bounds each lane's open connections by closing its oldest. Refusing the newest instead would let
 * idle keyless connections shut everybody out, as every connection begins as one.
 */
export class ConnectionLimit<Connection> {
  private readonly lanes = new Map<string, Set<Connection>>();
  private readonly laneOf = new Map<Connection, string>();

  constructor(
    private readonly maxOf: (lane: string) => number,
    private readonly close: (connection: Connection) => void,
  ) {}

  assign(connection: Connection, lane: string): void {
    if (this.laneOf.get(connection) === lane) return;
    this.remove(connection);
    const members = (this.lanes.get(lane) ?? new Set()).add(connection);
    this.lanes.set(lane, members);
    this.laneOf.set(connection, lane);
    const [oldest] = members;
    if (members.size <= this.maxOf(lane) || !oldest) return;
    this.remove(oldest);
    this.close(oldest);
  }

  isFull(lane: string): boolean {
    return (this.lanes.get(lane)?.size ?? 0) >= this.maxOf(lane);
  }

  remove(connection: Connection): void {
    const lane = this.laneOf.get(connection);
    if (lane === undefined) return;
    this.laneOf.delete(connection);
    const members = this.lanes.get(lane);
    members?.delete(connection);
    if (members?.size === 0) this.lanes.delete(lane);
  }
}
