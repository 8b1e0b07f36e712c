import type { OnApplicationShutdown } from '@nestjs/common';
import type { Client, Pool } from 'pg';
import type { DataSource, EntityManager, EntityTarget, ObjectLiteral, QueryRunner } from 'typeorm';
import { afterNewConnections, runOutsideLane } from '#platform/concurrency';
import { cancelStatement } from './cancel-statement.js';
import { PreparedStatements } from './prepared-statements.js';
import { socketOf } from './read-in-turns.js';

/** Runs plain SQL and gives its rows, whatever the verb. */
export interface Sql {
  query<Row = never>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  readonly manager: EntityManager;
  /** As `Database.prepared`. A transaction that uses it may be rolled back and run again. */
  readonly prepared: Sql;
}

interface TransactionLimits {
  lockTimeoutMs?: number;
  /** How long this process may sit on its locks between statements before Postgres ends it. */
  idleTimeoutMs?: number;
}

const STATEMENT_TIMEOUT_MS = 10_000;
const TRANSACTION_STATEMENT_TIMEOUT_MS = 120_000;

export class Database implements Sql, OnApplicationShutdown {
  private readonly statements = new PreparedStatements();

  /**
   * For statements that run many times a second, and whose best plan does not depend on their values.
   * Each connection keeps every text that it is given, so none may hold a value.
   */
  readonly prepared: Sql = {
    query: (text, values) =>
      this.statements.orUnprepared(() =>
        this.withRunner((_, client) => this.statements.run(client, text, values)),
      ),
  };

  constructor(readonly source: DataSource) {
    // Prepared statements, which accept email, do not pass through TypeORM and so do not wait.
    source.subscribers.push({ beforeQuery: afterNewConnections });
    // pg's own query timeout would hand a silent connection back to the pool; this closes it.
    (source.driver as unknown as { master: Pool }).master
      .on('acquire', (client) => {
        const socket = socketOf(client).setTimeout(STATEMENT_TIMEOUT_MS);
        if (socket.listenerCount('timeout') > 0) return;
        socket.on('timeout', () => {
          cancelStatement(client);
          socket.destroy();
        });
      })
      .on('release', (_, client) => socketOf(client).setTimeout(0));
  }

  repository<Entity extends ObjectLiteral>(entity: EntityTarget<Entity>) {
    return this.source.getRepository(entity);
  }

  /** One statement, committed by itself. */
  query<Row = never>(text: string, values?: unknown[], timeoutMs = STATEMENT_TIMEOUT_MS) {
    return this.withRunner((runner, client) => {
      if (timeoutMs !== STATEMENT_TIMEOUT_MS) socketOf(client).setTimeout(timeoutMs);
      return run<Row>(runner, text, values);
    });
  }

  transaction<T>(work: (tx: Transaction) => Promise<T>, limits: TransactionLimits = {}) {
    return this.statements.orUnprepared(() => this.transactOnce(work, limits));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.source.destroy();
  }

  private transactOnce<T>(work: (tx: Transaction) => Promise<T>, limits: TransactionLimits) {
    const { lockTimeoutMs = 10_000, idleTimeoutMs = 30_000 } = limits;
    return this.withRunner(async (runner, client) => {
      const tx: Transaction = {
        manager: runner.manager,
        query: (text, values) => run(runner, text, values),
        prepared: { query: (text, values) => this.statements.run(client, text, values) },
      };
      await runner.startTransaction();
      try {
        await tx.query(
          `SELECT commit_durably($1), set_config('idle_in_transaction_session_timeout', $2, true)`,
          [lockTimeoutMs, String(idleTimeoutMs)],
        );
        socketOf(client).setTimeout(Math.max(TRANSACTION_STATEMENT_TIMEOUT_MS, idleTimeoutMs));
        // A query beside the transaction would otherwise wait for the share that the transaction holds.
        const result = await runOutsideLane(() => work(tx)).finally(() =>
          socketOf(client).setTimeout(STATEMENT_TIMEOUT_MS),
        );
        await runner.commitTransaction();
        return result;
      } catch (error) {
        // A rollback fails only on a broken connection, which Postgres rolls back by itself.
        await runner.rollbackTransaction().catch(() => undefined);
        throw error;
      }
    });
  }

  private async withRunner<T>(
    work: (runner: QueryRunner, client: Client) => Promise<T>,
  ): Promise<T> {
    const runner = this.source.createQueryRunner();
    try {
      return await work(runner, (await runner.connect()) as Client);
    } finally {
      await runner.release();
    }
  }
}

const run = async <Row>(runner: QueryRunner, text: string, values?: unknown[]) =>
  (await runner.query(text, values, true)).records as Row[];
