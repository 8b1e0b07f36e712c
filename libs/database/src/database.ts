import type { OnApplicationShutdown } from '@nestjs/common';
import { hash } from 'node:crypto';
import type { Client } from 'pg';
import type { DataSource, EntityManager, EntityTarget, ObjectLiteral, QueryRunner } from 'typeorm';
import { isPreparedElsewhere } from './errors.js';

/** Runs plain SQL and gives its rows, whatever the verb. */
export interface Sql {
  query<Row = never>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  readonly manager: EntityManager;
}

interface TransactionLimits {
  lockTimeoutMs?: number;
  /** How long this process may sit on its locks between statements before Postgres ends it. */
  idleTimeoutMs?: number;
}

const STATEMENT_TIMEOUT_MS = 10_000;
const TRANSACTION_STATEMENT_TIMEOUT_MS = 120_000;

export class Database implements Sql, OnApplicationShutdown {
  constructor(readonly source: DataSource) {}

  repository<Entity extends ObjectLiteral>(entity: EntityTarget<Entity>) {
    return this.source.getRepository(entity);
  }

  /** One statement, committed by itself. */
  query<Row = never>(text: string, values?: unknown[], timeoutMs = STATEMENT_TIMEOUT_MS) {
    return this.withRunner((runner) => run<Row>(runner, text, values, timeoutMs));
  }

  /**
   * Like `query`, but each connection plans the statement once. Only for one whose plan does not
   * depend on how large its tables are. A pooler that cannot carry prepared statements says so before
   * anything has run, and from then on the statement goes unprepared.
   */
  prepare<Row extends object>(text: string): (values: unknown[]) => Promise<Row[]> {
    let name: string | undefined = hash('sha1', text, 'hex');
    const execute = (values: unknown[]): Promise<Row[]> =>
      this.withRunner((runner) =>
        watched(
          runner,
          STATEMENT_TIMEOUT_MS,
          async (client) => (await client.query<Row>({ name, text, values })).rows,
        ),
      );
    return (values) =>
      execute(values).catch((error: unknown) => {
        if (!isPreparedElsewhere(error)) throw error;
        name = undefined;
        return execute(values);
      });
  }

  transaction<T>(work: (tx: Transaction) => Promise<T>, limits: TransactionLimits = {}) {
    const { lockTimeoutMs = 10_000, idleTimeoutMs = 30_000 } = limits;
    return this.withRunner(async (runner) => {
      const tx: Transaction = {
        manager: runner.manager,
        query: (text, values) => run(runner, text, values, TRANSACTION_STATEMENT_TIMEOUT_MS),
      };
      await watched(runner, STATEMENT_TIMEOUT_MS, () => runner.startTransaction());
      try {
        await tx.query(
          `SELECT commit_durably($1), set_config('idle_in_transaction_session_timeout', $2, true)`,
          [lockTimeoutMs, String(idleTimeoutMs)],
        );
        const result = await work(tx);
        await watched(runner, STATEMENT_TIMEOUT_MS, () => runner.commitTransaction());
        return result;
      } catch (error) {
        // A rollback fails only on a broken connection, which Postgres rolls back by itself.
        await watched(runner, STATEMENT_TIMEOUT_MS, () => runner.rollbackTransaction()).catch(
          () => undefined,
        );
        throw error;
      }
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.source.destroy();
  }

  private async withRunner<T>(work: (runner: QueryRunner) => Promise<T>): Promise<T> {
    const runner = this.source.createQueryRunner();
    try {
      return await work(runner);
    } finally {
      await runner.release();
    }
  }
}

function run<Row>(runner: QueryRunner, text: string, values: unknown[] | undefined, ms: number) {
  return watched(runner, ms, async () => (await runner.query(text, values, true)).records as Row[]);
}

/** pg's own query timeout hands a silent connection back to the pool; this closes it. */
async function watched<T>(
  runner: QueryRunner,
  timeoutMs: number,
  work: (client: Client) => Promise<T>,
) {
  const client = (await runner.connect()) as Client;
  const timer = setTimeout(() => client.connection.stream.destroy(), timeoutMs);
  try {
    return await work(client);
  } finally {
    clearTimeout(timer);
  }
}
