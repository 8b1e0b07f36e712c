import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { validated } from '#platform/validation';
import { refusalOf } from './address/address.dto.js';
import { checkAddress } from './address/check-address.js';
import { entryKeysOf } from './address/keys.js';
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
    const { scope, appliesTo, reason, ...given } = validated(DoNotMailDto, body ?? {});
    const checked = checkAddress(given, { defaultCountry: 'US', nameless: scope !== 'person' });
    if ('message' in checked) throw refusalOf(checked);
    const wanted = entryOf(checked.address, { scope, appliesTo, reason });
    for (;;) {
      const added = await this.db.transaction((tx) => insertDoNotMail(tx, accountId, [wanted]));
      const entry = await this.repository.findOneBy({ accountId, matchKey: wanted.matchKey });
      // It is missing only if someone deleted it in between.
      if (entry) return { entry: doNotMailView(entry), created: added > 0 };
    }
  }

  async import(accountId: string, upload: ListUpload): Promise<ImportReport> {
    const { scope, appliesTo, ...source } = readListUpload(DoNotMailImportDto, upload);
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
                  rows.map((row) => entryOf(row, { scope, appliesTo })),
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

  private get repository() {
    return this.db.repository(DoNotMailEntry);
  }
}

function entryOf(
  row: PostalAddress,
  given: Pick<DoNotMailDto, 'scope' | 'appliesTo' | 'reason'>,
): NewEntry {
  const scope = given.scope ?? (row.name ? 'person' : 'address');
  return {
    ...addressOf(row),
    scope,
    appliesTo: given.appliesTo ?? 'all',
    matchKey: entryKeysOf(row)[scope],
    reason: given.reason ?? null,
  };
}
