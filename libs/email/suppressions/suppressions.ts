import { Injectable } from '@nestjs/common';
import { parseMailbox } from '#email/mime';
import { Database, type Sql } from '#platform/database';
import { invalid, notFound } from '#platform/errors';
import { isId, newId } from '#platform/ids';
import { entityReader, resendList, type ListQuery, type ResendList } from '#platform/paging';
import { validated } from '#platform/validation';
import { bundled, WebhookEvents, type NewEvent } from '#webhooks';
import { deleteSuppressions } from './sql/delete-suppressions.js';
import { findSuppressed } from './sql/find-suppressed.js';
import { insertSuppressions, type NewSuppression } from './sql/insert-suppressions.js';
import { AddSuppressionDto, AddSuppressionsDto, RemoveSuppressionsDto } from './suppression.dto.js';
import { Suppression, type Origin } from './suppression.entity.js';
import {
  eventOf,
  summaryOf,
  type AddedSuppressions,
  type DeletedSuppression,
  type DeletedSuppressions,
  type SuppressionReference,
  type SuppressionSummary,
  type SuppressionView,
} from './views.js';

/** `address` is as `parseMailbox` gives it. */
export interface Addressee {
  accountId: string;
  address: string;
}

export interface CausedSuppression extends Addressee {
  emailId: string;
  origin: Exclude<Origin, 'manual'>;
}

const ORIGINS = ['bounce', 'complaint', 'manual'];

// A local part may in theory be case-sensitive, but mailing someone who asked us to stop is worse.
const foldCase = (address: string) => address.toLowerCase().normalize();

/** The address in `text` as the list holds it, if there is one. */
export function suppressionKeyOf(text: string): string | undefined {
  const mailbox = parseMailbox(text);
  return mailbox && foldCase(mailbox.address);
}

function readEmail(text: string, field: string): string {
  const email = suppressionKeyOf(text);
  if (!email) throw invalid(field, `${field} must be an email address`);
  return email;
}

const readEmails = (texts: string[]) =>
  texts.map((text, index) => readEmail(text, `emails[${index}]`));

function readIdOrEmail(text: string): ['id' | 'email', string] {
  const email = suppressionKeyOf(text);
  if (email) return ['email', email];
  if (isId(text)) return ['id', text];
  throw notFound('Suppression');
}

/** Each account's list of addresses that get no email. */
@Injectable()
export class Suppressions {
  constructor(
    private readonly db: Database,
    private readonly events: WebhookEvents,
  ) {}

  async add(accountId: string, body: unknown): Promise<SuppressionReference> {
    const { email } = validated(AddSuppressionDto, body);
    const [added] = await this.addByHand(accountId, [readEmail(email, 'email')]);
    return added as SuppressionReference;
  }

  async addMany(accountId: string, body: unknown): Promise<AddedSuppressions> {
    const { emails } = validated(AddSuppressionsDto, body);
    return { data: await this.addByHand(accountId, readEmails(emails)) };
  }

  /** For the transaction that records the bounces or complaints. Gives the events to store in it. */
  async addCaused(tx: Sql, caused: CausedSuppression[]): Promise<NewEvent[]> {
    if (caused.length === 0) return [];
    const { events } = await insert(
      tx,
      caused.map(({ accountId, address, emailId, origin }) => ({
        accountId,
        email: foldCase(address),
        origin,
        sourceId: emailId,
      })),
    );
    return events;
  }

  /** Takes back what one email's bounces added, once they prove to have been the relay's fault. */
  async removeBounced(tx: Sql, accountId: string, emailId: string, addresses: string[]) {
    const removed = await deleteSuppressions(
      tx,
      accountId,
      'email',
      addresses.map(foldCase),
      emailId,
    );
    return removed.map((suppression) => eventOf('suppression.removed', suppression));
  }

  /** Says for each addressee, in one query, why it is suppressed, if it is. */
  async lookUp(addressees: Addressee[]): Promise<(Origin | undefined)[]> {
    const origins: (Origin | undefined)[] = addressees.map(() => undefined);
    if (addressees.length === 0) return origins;
    const accountIds = addressees.map(({ accountId }) => accountId);
    const emails = addressees.map(({ address }) => foldCase(address));
    for (const { position, origin } of await findSuppressed(this.db, accountIds, emails)) {
      origins[position - 1] = origin;
    }
    return origins;
  }

  list(
    accountId: string,
    { origin, ...query }: ListQuery & { origin?: unknown },
  ): Promise<ResendList<SuppressionSummary>> {
    if (origin !== undefined && !ORIGINS.includes(origin as string)) {
      throw invalid('origin', `origin must be one of ${ORIGINS.join(', ')}`);
    }
    const where = { accountId, ...(origin !== undefined && { origin: origin as Origin }) };
    return resendList(query, entityReader(this.db.repository(Suppression), where, summaryOf));
  }

  async get(accountId: string, idOrEmail: string): Promise<SuppressionView> {
    const [by, value] = readIdOrEmail(idOrEmail);
    const suppression = await this.db.repository(Suppression).findOneBy({ accountId, [by]: value });
    if (!suppression) throw notFound('Suppression');
    return { object: 'suppression', ...summaryOf(suppression) };
  }

  async remove(accountId: string, idOrEmail: string): Promise<DeletedSuppression> {
    const [by, value] = readIdOrEmail(idOrEmail);
    const [removed] = await this.removeBy(accountId, by, [value]);
    if (!removed) throw notFound('Suppression');
    return removed;
  }

  /** Answers with those that were on the list, so it is safe to repeat. */
  async removeMany(accountId: string, body: unknown): Promise<DeletedSuppressions> {
    const { emails, ids } = validated(RemoveSuppressionsDto, body);
    if (emails && !ids)
      return { data: await this.removeBy(accountId, 'email', readEmails(emails)) };
    if (ids && !emails) return { data: await this.removeBy(accountId, 'id', ids) };
    throw invalid('emails', 'Give either emails or ids');
  }

  private addByHand(accountId: string, emails: string[]): Promise<SuppressionReference[]> {
    return this.events.commitWith(async (tx, report) => {
      const { stored, events } = await insert(
        tx,
        emails.map((email) => ({ accountId, email, origin: 'manual', sourceId: null })),
      );
      bundled(events).forEach(report);
      const ids = new Map(stored.map(({ email, id }) => [email, id]));
      return emails.map((email) => ({ object: 'suppression', id: ids.get(email) as string }));
    });
  }

  private removeBy(
    accountId: string,
    by: 'id' | 'email',
    values: string[],
  ): Promise<DeletedSuppression[]> {
    return this.events.commitWith(async (tx, report) => {
      const removed = await deleteSuppressions(tx, accountId, by, values);
      bundled(removed.map((one) => eventOf('suppression.removed', one))).forEach(report);
      return removed
        .sort((a, b) => values.indexOf(a[by]) - values.indexOf(b[by]))
        .map(({ id }) => ({ object: 'suppression', id, deleted: true }));
    });
  }
}

async function insert(tx: Sql, wanted: Omit<NewSuppression, 'id'>[]) {
  const rows = wanted.map((row) => ({ id: newId(), ...row }));
  const offered = new Set(rows.map(({ id }) => id));
  const stored = await insertSuppressions(tx, rows);
  const added = stored.filter(({ id }) => offered.has(id));
  return { stored, events: added.map((suppression) => eventOf('suppression.added', suppression)) };
}
