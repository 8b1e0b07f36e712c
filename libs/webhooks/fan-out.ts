import { setTimeout as sleep } from 'node:timers/promises';
import { NIL } from 'uuid';
import type { Database } from '#platform/database';
import { newId } from '#platform/ids';
import { wanting } from './address-events.js';
import type { Bundle } from './bundle.js';
import {
  findNextWaitingAccount,
  insertBundledEvents,
  lockWaitingBundles,
} from './sql/fan-out-bundles.js';

const DELIVERIES_PER_TURN = 1000;
/** Queuing is several times as fast as delivering, and without a rest would keep a core of Postgres busy. */
const REST_PER_MS = 2;
const MAX_REST_MS = 500;

/** Gives each webhook its events out of the stored bundles. Accounts take turns. */
export class FanOut {
  private afterAccount: string = NIL;
  private hasQueuedThisRound = false;

  constructor(private readonly db: Database) {}

  /** One account's turn. True when more may be waiting. Recovery finds the rows, so no job is added. */
  async runOnce(): Promise<boolean> {
    const accountId = await findNextWaitingAccount(this.db, this.afterAccount);
    this.afterAccount = accountId ?? NIL;
    if (accountId) {
      const startedAt = performance.now();
      if (!(await this.queueSomeOf(accountId))) return true;
      this.hasQueuedThisRound = true;
      await sleep(Math.min((performance.now() - startedAt) * REST_PER_MS, MAX_REST_MS));
      return true;
    }
    const hadWork = this.hasQueuedThisRound;
    this.hasQueuedThisRound = false;
    return hadWork;
  }

  private queueSomeOf(accountId: string): Promise<boolean> {
    return this.db.transaction(async (tx) => {
      const bundles = await lockWaitingBundles(tx, accountId, DELIVERIES_PER_TURN);
      if (bundles.length === 0) return false;
      const events = bundles.flatMap(({ id: bundleId, payload, subscribers }) =>
        (JSON.parse(payload) as Bundle).events.flatMap(({ type }, position) =>
          wanting(subscribers, type).map(({ id: webhookId }) => {
            return { id: newId(), accountId, webhookId, type, bundleId, position };
          }),
        ),
      );
      const bundleIds = bundles.map(({ id }) => id);
      await insertBundledEvents(tx, bundleIds, events);
      return true;
    });
  }
}
