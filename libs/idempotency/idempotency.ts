import { Injectable } from '@nestjs/common';
import { Grouper, runInLane } from '#platform/concurrency';
import { Database, isContention, type Transaction } from '#platform/database';
import { Refusal } from '#platform/errors';
import { newId } from '#platform/ids';
import { log } from '#platform/logging';
import { fingerprintInTurns, fingerprintOf, hasLongList } from './fingerprint.js';
import { Gate } from './gate.js';
import type { Answer, NewKey, KeyedRequest, KeyPolicy, KeyScope, Receipt } from './key.js';
import { ReplayCounts } from './replay-counts.js';
import { deleteKeyIfExpired } from './sql/delete-expired-keys.js';
import { findKeys, type StoredKey } from './sql/find-keys.js';
import { insertKeys, keysAsJson } from './sql/insert-keys.js';
import { WaitBudget } from './wait-budget.js';

/** Validates the request and commits it with its key. Undefined means that the key was taken. */
type Store = (newKey: NewKey) => Promise<Receipt | undefined>;

const firstAnswer = ({ resourceIds, response }: Receipt): Answer => ({
  resourceIds,
  response,
  replayed: false,
  mismatch: false,
});

/** Runs each request at most once per key. The unique index in Postgres is the only judge. */
@Injectable()
export class Idempotency {
  /** Keys being stored by this process. Without Redis, this keeps duplicates off the pool. */
  private readonly storing = new Set<string>();
  private readonly lookups = new Grouper(
    (scopes: KeyScope[]) => findKeys(this.db.prepared, scopes),
    {
      laneOf: ({ accountId }) => accountId,
      halveAbove: 40,
    },
  );

  constructor(
    private readonly db: Database,
    private readonly gate: Gate,
    private readonly replays: ReplayCounts,
  ) {}

  /** `store` does all validation too, because a replay is due even when its body is invalid. */
  async once(policy: KeyPolicy, request: KeyedRequest, store: Store): Promise<Answer> {
    const key = request.keyHeader === undefined ? undefined : policy.readKey(request.keyHeader);
    const newKey: NewKey = {
      requestId: newId(),
      accountId: request.account.id,
      route: policy.route,
      lifeSeconds: policy.lifeSeconds,
      waitBudget: new WaitBudget(),
      key: key ?? null,
      fingerprint: null,
    };
    if (key !== undefined) {
      const { body } = request;
      newKey.fingerprint = hasLongList(body)
        ? await fingerprintInTurns(body, newKey.accountId)
        : fingerprintOf(body);
      return this.storeOrReplay(request, newKey, key, store);
    }

    const receipt = await store(newKey);
    if (!receipt) throw new Error('A request without a key must always be stored');
    return firstAnswer(receipt);
  }

  /**
   * A `store` step for work too large to share a statement: the key and `work` commit in one
   * transaction. The key goes in first, so a duplicate that slips past the gate never starts the work.
   */
  inTransaction(newKey: NewKey, resourceIds: string[], work: (tx: Transaction) => Promise<void>) {
    const receipt: Receipt = { resourceIds, response: null };
    return this.db.transaction(async (tx) => {
      const won = await tx.query(insertKeys(), [keysAsJson([{ newKey, receipt }])]);
      if (won.length === 0) return undefined;
      // The key was inserted under a short lock timeout. The work may wait longer for its locks.
      await tx.query('SELECT commit_durably(10000)');
      await work(tx);
      return receipt;
    });
  }

  /** Waits until the key is in Postgres, whether this request or another stores it. */
  private async storeOrReplay(request: KeyedRequest, newKey: NewKey, key: string, store: Store) {
    const scope = { accountId: newKey.accountId, route: newKey.route, key };
    const name = `${newKey.accountId}:${newKey.route}:${key}`;
    const { waitBudget } = newKey;
    let entered = false;
    let found: Receipt | StoredKey | undefined;
    try {
      for (;;) {
        const gate = await this.gate.enter(name, newKey.requestId);
        entered ||= gate === 'entered';
        if (gate === 'used' || request.lookFirst || waitBudget.hasWaited)
          found = await this.find(scope);
        if (!found && gate !== 'held' && !this.storing.has(name)) {
          found = await this.tryToStore(name, scope, () => store(newKey));
        }
        if (found) break;
        await waitBudget.wait();
      }
    } finally {
      if (entered) this.gate.leave(name, newKey.requestId, found !== undefined);
    }
    // The stored key is this request's own if its commit succeeded but Postgres's answer was lost.
    return 'requestId' in found && found.requestId !== newKey.requestId
      ? this.replay(request, newKey, found)
      : firstAnswer(found);
  }

  /** Undefined means to try again: another transaction has the key locked, or it has just expired. */
  private async tryToStore(name: string, scope: KeyScope, store: () => ReturnType<Store>) {
    this.storing.add(name);
    try {
      return (await store()) ?? (await this.find(scope));
    } catch (error) {
      if (isContention(error)) return undefined;
      // If the key has been used, the answer is a replay, even though this request was refused.
      const stored = error instanceof Refusal ? await this.find(scope) : undefined;
      if (stored) return stored;
      throw error;
    } finally {
      this.storing.delete(name);
    }
  }

  private async find(scope: KeyScope): Promise<StoredKey | undefined> {
    const stored = await this.lookups.add(scope);
    if (!stored?.expired) return stored;
    // A daily job may bring thousands of yesterday's keys at once, and each takes a connection.
    await runInLane(scope.accountId, () => deleteKeyIfExpired(this.db, scope));
    return undefined;
  }

  private replay({ account }: KeyedRequest, newKey: NewKey, stored: StoredKey): Answer {
    const { resourceIds, response } = stored;
    const mismatch = stored.fingerprint !== newKey.fingerprint;
    this.replays.add(account.id, stored.requestId, mismatch);
    if (mismatch) {
      log.warn(
        { accountId: account.id, route: newKey.route, resourceIds },
        'key reused with a different body',
      );
      if (account.onMismatch === 'reject') {
        throw new Refusal(
          409,
          'invalid_idempotent_request',
          'This Idempotency-Key was already used with a different request body',
        );
      }
    }
    return { resourceIds, response, replayed: true, mismatch };
  }
}
