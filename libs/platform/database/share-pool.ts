import type { DataSource } from 'typeorm';
import { currentLane, FairShare, runOutsideLane } from '#platform/concurrency';
import { liveAccountOf } from '#platform/ids';
import { readInTurns, socketOf } from './read-in-turns.js';

const WAIT_MS = 10_000;

type Lent = [client: unknown, release: (error?: unknown) => void];

/**
 * Gives each lane a fair share of the pool, whether it asks through a repository or with plain SQL.
 * An account and its test mode count as one, or together they would leave little to the rest.
 * One connection is left to work that has no lane: checking keys, accepting email and `/health`.
 */
export function sharePool({ driver }: DataSource, poolSize: number): void {
  // With fewer than three to share, an account's import would hold up its own reads.
  const connections = new FairShare({ size: Math.max(poolSize - 1, 3), waitMs: WAIT_MS });
  const obtain = driver.obtainMasterConnection.bind(driver) as () => Promise<Lent>;

  async function obtainFor(lane: string): Promise<Lent> {
    await connections.take(lane);
    // A new connection would carry this lane into the callbacks of whoever uses it next.
    const [client, release] = await runOutsideLane(obtain).catch((error: unknown) => {
      connections.giveBack(lane);
      throw error;
    });
    const stopTakingTurns = readInTurns(socketOf(client), lane);
    return [
      client,
      (error) => {
        stopTakingTurns();
        release(error);
        connections.giveBack(lane);
      },
    ];
  }

  driver.obtainMasterConnection = () => {
    const lane = currentLane();
    return lane === undefined ? obtain() : obtainFor(liveAccountOf(lane));
  };
}
