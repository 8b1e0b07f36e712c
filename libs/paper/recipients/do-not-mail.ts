import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { validated } from '#platform/validation';
import { refusalOf } from './address/address.dto.js';
import { checkAddress } from './address/check-address.js';
import { keysOf, type Dedupe, type Keys } from './address/keys.js';
import { addressOf, type PostalAddress } from './address/postal-address.js';
import { DoNotMailEntry } from './do-not-mail.entity.js';
import { readSource } from './import/read-source.js';
import type { ImportReport } from './import/report.js';
import { runImport } from './import/run-import.js';
import { Importer } from './importer.js';
import { LONG_WAITS } from './lists.js';
import { findOwned } from './find-owned.js';
import { readListUpload, type ListUpload } from './list-upload.js';
import { DoNotMailDto, DoNotMailImportDto } from './recipient.dto.js';
import { findBlocked } from './sql/find-blocked.js';
import { insertDoNotMail, type NewEntry } from './sql/insert-do-not-mail.js';
import { doNotMailView, type DoNotMailView } from './views.js';

/** People and addresses that no campaign of the account writes to. Adding one twice adds nothing. */
@Injectable()
export class DoNotMail {
  constructor(
    private readonly db: Database,
    private readonly importer: Importer,
  ) {}

  async add(accountId: string, body: unknown) {
    const { scope, reason, ...given } = validated(DoNotMailDto, body ?? {});
    const checked = checkAddress(given, { defaultCountry: 'US', nameless: scope !== 'person' });
    if ('message' in checked) throw refusalOf(checked);
    const wanted = entryOf({ ...checked.address, ...keysOf(checked.address) }, scope, reason);
    for (;;) {
      const created = (await insertDoNotMail(this.db, accountId, [wanted])) > 0;
      const entry = await this.repository.findOneBy({ accountId, matchKey: wanted.matchKey });
      // It is missing only if someone deleted it in between.
      if (entry) return { entry: doNotMailView(entry), created };
    }
  }

  async import(accountId: string, upload: ListUpload): Promise<ImportReport> {
    const { scope, ...source } = readListUpload(DoNotMailImportDto, upload);
    let added = 0;
    const report = await this.importer.inTurn(accountId, () =>
      readSource(
        source,
        (reading) =>
          this.db.transaction(async (tx) => {
            // Two files with the same rows in another order would deadlock.
            await tx.query(`SELECT pg_advisory_xact_lock(hashtext('do not mail'), hashtext($1))`, [
              accountId,
            ]);
            return runImport(reading, null, {
              take: async (rows) =>
                (added += await insertDoNotMail(
                  tx,
                  accountId,
                  rows.map((row) => entryOf(row, scope)),
                )),
            });
          }, LONG_WAITS),
        { nameless: scope !== 'person' },
      ),
    );
    return Object.assign(report, { imported: added, duplicates: report.imported - added });
  }

  async get(accountId: string, id: string): Promise<DoNotMailView> {
    return doNotMailView(await findOwned(this.repository, 'Do-not-mail entry', { id, accountId }));
  }

  page(accountId: string, query: unknown): Promise<Page<DoNotMailView>> {
    return pageOf(query, entityReader(this.repository, { accountId }, doNotMailView));
  }

  async remove(accountId: string, id: string): Promise<void> {
    await this.get(accountId, id);
    await this.repository.delete({ id, accountId });
  }

  /** For each row, whether it must not be mailed. */
  blocked(accountId: string, rows: Keys[]): Promise<boolean[]> {
    return findBlocked(this.db, accountId, rows);
  }

  private get repository() {
    return this.db.repository(DoNotMailEntry);
  }
}

function entryOf(
  row: PostalAddress & Keys,
  given?: Dedupe | null,
  reason?: string | null,
): NewEntry {
  const scope = given ?? (row.name ? 'person' : 'address');
  const matchKey = scope === 'person' ? row.personKey : row.addressKey;
  return { ...addressOf(row), scope, matchKey, reason: reason ?? null };
}
