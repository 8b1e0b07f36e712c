import { createPrivateKey } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Grouper } from '#platform/concurrency';
import { Database } from '#platform/database';
import { Refusal } from '#platform/errors';
import { liveAccountOf } from '#platform/ids';
import { signatureFor, type DkimKey } from './dkim.js';
import { Domain } from './domain.entity.js';
import { domainOf } from './names.js';
import { remembered } from './remembered.js';
import { findOwners } from './sql/find-owners.js';

const CACHE_MS = 1000;

/** Outwaits the caches below, so that whoever changed a domain's owner can rely on it at once. */
export const untilEveryProcessKnows = () => setTimeout(CACHE_MS);

/** How mail from an address may leave: refused, signed, or as it is. */
export interface SenderPermission {
  refusal?: string;
  /** Gives the header to put before the message. It leaves out the headers that the relay replaces. */
  sign?: (message: Buffer, unsignedHeaders: string[]) => Promise<Buffer | undefined>;
}

const forbidden = (message: string) =>
  new Refusal(403, 'validation_error', message, { field: 'from' });

/** Who may send from a domain. Addresses are as `parseMailbox` gives them: lower-case punycode. */
@Injectable()
export class Senders {
  private readonly lookups = new Grouper((names: string[]) => findOwners(this.db, names));
  private readonly ownerOf = remembered((name) => this.lookups.add(name), CACHE_MS);
  private readonly domainById = remembered(
    (id) => this.db.repository(Domain).findOneBy({ id }),
    CACHE_MS,
  );
  // A domain's key never changes, and parsing it costs more than signing with it.
  private readonly keyOf = remembered((id) => this.loadKey(id));

  constructor(private readonly db: Database) {}

  /** `domainId` is the one that the caller's key is bound to. */
  async assertMaySend(
    caller: { accountId: string; domainId: string | null },
    address: string,
  ): Promise<void> {
    if (caller.domainId) {
      const bound = await this.domainById(caller.domainId);
      if (!bound) throw forbidden('The domain that this API key is bound to has been deleted');
      if (bound.name !== domainOf(address))
        throw forbidden(`This API key can only send from ${bound.name}`);
    }
    const { refusal } = await this.permissionFor(caller.accountId, address);
    if (refusal) throw forbidden(refusal);
  }

  async permissionFor(accountId: string, address: string): Promise<SenderPermission> {
    const owner = await this.ownerOf(domainOf(address));
    if (!owner) return {};
    if (owner.accountId !== liveAccountOf(accountId))
      return { refusal: `Another account has verified ${owner.name}` };
    return {
      sign: async (message, unsignedHeaders) => {
        const key = await this.keyOf(owner.id);
        return key && signatureFor(message, key, unsignedHeaders);
      },
    };
  }

  /** Undefined for a domain deleted within the last second. */
  private async loadKey(id: string): Promise<DkimKey | undefined> {
    const select = { name: true, selector: true, privateKey: true };
    const found = await this.db.repository(Domain).findOne({ where: { id }, select });
    if (!found) return undefined;
    return {
      domain: found.name,
      selector: found.selector,
      privateKey: createPrivateKey(found.privateKey),
    };
  }
}
