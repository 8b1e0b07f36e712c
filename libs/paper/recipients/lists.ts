import { Injectable } from '@nestjs/common';
import { FairSemaphore } from '#platform/concurrency';
import { Database, type Transaction } from '#platform/database';
import { newId } from '#platform/ids';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { validated } from '#platform/validation';
import { List } from './list.entity.js';
import { findOwned } from './find-owned.js';
import { ListDto } from './recipient.dto.js';
import { listView, type ListView } from './views.js';

/** Long enough to wait out an import in another process, or to count a large file's rows. */
export const LONG_WAITS = { lockTimeoutMs: 100_000, idleTimeoutMs: 120_000 };

@Injectable()
export class Lists {
  private readonly writers = new FairSemaphore(Infinity, { perLane: 1 });

  constructor(private readonly db: Database) {}

  async create(accountId: string, body: unknown): Promise<ListView> {
    return listView(await this.insert(accountId, validated(ListDto, body ?? {}).name));
  }

  async insert(accountId: string, name: string, tx?: Transaction): Promise<List> {
    const now = new Date();
    const list = {
      id: newId(),
      accountId,
      name: name.trim(),
      recipientCount: 0,
      createdAt: now,
      updatedAt: now,
    };
    await this.repository(tx).insert(list);
    return list;
  }

  async get(accountId: string, id: string, tx?: Transaction): Promise<ListView> {
    return listView(await findOwned(this.repository(tx), 'List', { id, accountId }));
  }

  page(accountId: string, query: unknown): Promise<Page<ListView>> {
    return pageOf(query, entityReader(this.repository(), { accountId }, listView));
  }

  async rename(accountId: string, id: string, body: unknown): Promise<ListView> {
    const { name } = validated(ListDto, body ?? {});
    return this.change(accountId, id, async (tx, list) => {
      const changes = { name: name.trim(), updatedAt: new Date() };
      await this.repository(tx).update(id, changes);
      return listView(Object.assign(list, changes));
    });
  }

  /** Its recipients and rejected rows go with it. Campaigns keep their own copies. */
  async delete(accountId: string, id: string): Promise<void> {
    await this.change(accountId, id, (tx) => this.repository(tx).delete(id));
  }

  /**
   * Runs `work` as the list's only writer. Writers in this process line up before they take a
   * connection, so those behind an import cannot use up the pool; the row lock orders the processes.
   */
  change<T>(
    accountId: string,
    id: string,
    work: (tx: Transaction, list: List) => Promise<T>,
    admit = (begin: () => Promise<T>) => begin(),
  ): Promise<T> {
    const locked = async (tx: Transaction) =>
      work(
        tx,
        await findOwned(
          this.repository(tx),
          'List',
          { id, accountId },
          { mode: 'for_no_key_update' },
        ),
      );
    return this.writers.take(accountId + id.toLowerCase(), () =>
      admit(() => this.db.transaction(locked, LONG_WAITS)),
    );
  }

  private repository(tx?: Transaction) {
    return tx ? tx.manager.getRepository(List) : this.db.repository(List);
  }
}
