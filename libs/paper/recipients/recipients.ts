import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '#platform/database';
import { refusalOf } from './address/address.dto.js';
import { addressOf } from './address/postal-address.js';
import { readInlineRow } from './import/inline-row.js';
import { Lists } from './lists.js';
import { findOwned, pageOwned } from './owned.js';
import type { NewRecipientDto, RecipientDto, RecipientsQuery } from './recipient.dto.js';
import { StoredRecipient } from './recipient.entity.js';
import { changeCount } from './sql/change-count.js';
import { findHeld } from './sql/find-held.js';
import { insertRecipients } from './sql/insert-recipients.js';

@Injectable()
export class Recipients {
  constructor(
    private readonly db: Database,
    private readonly lists: Lists,
  ) {}

  /** With `dedupe`, gives the recipient that the list already holds, if any, and adds nothing. */
  async create(accountId: string, { listId, dedupe, ...given }: NewRecipientDto) {
    const rows = [checked(given)];
    return this.lists.change(accountId, listId, async (tx, list) => {
      const [held] = dedupe ? await findHeld(tx, list.id, rows, dedupe) : [];
      if (held) return { recipient: await this.get(accountId, held, tx), created: false };
      const [id = ''] = await insertRecipients(tx, list, rows);
      await changeCount(tx, list.id, 1);
      return { recipient: await this.get(accountId, id, tx), created: true };
    });
  }

  get(accountId: string, id: string, tx?: Transaction): Promise<StoredRecipient> {
    const repository = (tx?.manager ?? this.db.source).getRepository(StoredRecipient);
    return findOwned(repository, 'Recipient', { id, accountId });
  }

  /** In the order they were added. */
  async page(accountId: string, query: RecipientsQuery) {
    const list =
      query.listId === undefined ? undefined : await this.lists.get(accountId, query.listId);
    const where = list ? { accountId, listId: list.id } : { accountId };
    return pageOwned(this.db.repository(StoredRecipient), where, query, 'ASC');
  }

  /** `fields` are merged into those there are, and null removes one. */
  update(
    accountId: string,
    id: string,
    { fields, ...parts }: RecipientDto,
  ): Promise<StoredRecipient> {
    return this.change(accountId, id, async (tx, before) => {
      const after = checked({
        ...addressOf(before),
        ...parts,
        fields: fields === null ? {} : { ...before.fields, ...fields },
      });
      const { addressKey, personKey } = after;
      const changes = {
        ...addressOf(after),
        fields: after.fields,
        addressKey,
        personKey,
        updatedAt: new Date(),
      };
      await tx.manager.update(StoredRecipient, id, changes);
      return Object.assign(before, changes);
    });
  }

  delete(accountId: string, id: string): Promise<void> {
    return this.change(accountId, id, async (tx, { listId }) => {
      await tx.manager.delete(StoredRecipient, id);
      await changeCount(tx, listId, -1);
    });
  }

  private async change<T>(
    accountId: string,
    id: string,
    work: (tx: Transaction, recipient: StoredRecipient) => Promise<T>,
  ) {
    const { listId } = await this.get(accountId, id);
    return this.lists.change(accountId, listId, async (tx) =>
      work(tx, await this.get(accountId, id, tx)),
    );
  }
}

function checked(input: RecipientDto) {
  const outcome = readInlineRow(input, 1, { defaultCountry: 'US' });
  if ('fault' in outcome) throw refusalOf(outcome.fault);
  return outcome.recipient;
}
