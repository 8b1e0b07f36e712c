import type { FileHandle } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { Accounts } from '#accounts';
import {
  Importer,
  ImportOptionsDto,
  ListDto,
  Lists,
  PastImports,
  readRejected,
  Recipients,
  type SkippedRow,
} from '#paper/recipients';
import { LetterTemplates } from '#paper/rendering';
import { Database, type Transaction } from '#platform/database';
import { validated } from '#platform/validation';
import { CampaignCreator } from './campaign-creator.js';
import { inRowOrder } from './intake.js';
import { Previewer } from './previewer.js';

/** Longer lists are laid out only when asked for, as that would make the review page slow. */
const MAX_AUTO_LAYOUT_ROWS = 2000;
const ROWS_SHOWN = 50;

/** A campaign that has not been confirmed. It names only rows in Postgres, and travels in a URL. */
export interface Draft {
  accountId: string;
  listId: string;
  importId: string;
  templateId: string;
  name: string;
  dedupe?: string;
  qrUrl?: string;
}

const fieldsOf = ({ name, templateId, listId, dedupe, qrUrl }: Draft) => ({
  name,
  templateId,
  listId,
  ...(dedupe && { dedupe }),
  ...(qrUrl && { qrCode: { url: qrUrl } }),
});

@Injectable()
export class CampaignDrafts {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly importer: Importer,
    private readonly imports: PastImports,
    private readonly lists: Lists,
    private readonly recipients: Recipients,
    private readonly templates: LetterTemplates,
    private readonly previewer: Previewer,
    private readonly creator: CampaignCreator,
  ) {}

  async importFile(
    accountId: string,
    name: unknown,
    file: { content: FileHandle },
    options: object,
  ) {
    const list = validated(ListDto, { name });
    const source = Object.assign(validated(ImportOptionsDto, options), { file });
    const store = async (tx: Transaction) => {
      const made = await this.importer.intoNewList(tx, accountId, list.name, source, {});
      const { skipped, skippedCount } = made.report;
      await tx.query('INSERT INTO draft_lists VALUES ($1, $2, $3)', [
        made.list.id,
        JSON.stringify(skipped.slice(0, ROWS_SHOWN)),
        skippedCount,
      ]);
      return { listId: made.list.id, importId: made.report.id };
    };
    return this.importer.inTurn(accountId, () =>
      this.db.transaction(store, { idleTimeoutMs: 120_000 }),
    );
  }

  async review(draft: Draft, layOutAll: boolean, signal: AbortSignal) {
    const { accountId, listId, importId, templateId } = draft;
    const imported = await this.imports.get(accountId, listId, importId);
    const laidOut = layOutAll || imported.imported <= MAX_AUTO_LAYOUT_ROWS;
    const preview =
      laidOut && (await this.previewer.preview(accountId, { fields: fieldsOf(draft) }, signal));
    const [atImport] = await this.db.query<{ skipped: SkippedRow[]; count: number }>(
      'SELECT skipped, skipped_count AS count FROM draft_lists WHERE list_id = $1',
      [listId],
    );
    const skipped = [...(atImport?.skipped ?? []), ...(preview ? preview.skipped : [])];
    return {
      imported,
      skipped: inRowOrder(skipped).slice(0, ROWS_SHOWN),
      skippedCount: (atImport?.count ?? 0) + (preview ? preview.import.skippedCount : 0),
      template: await this.templates.get(accountId, templateId),
      firstRecipients: (await this.recipients.page(accountId, { listId, limit: '3' })).data,
      preview: preview && { ...preview, unprintable: preview.unprintable.slice(0, ROWS_SHOWN) },
      rejected: await readRejected(this.db, importId, 0, ROWS_SHOWN),
    };
  }

  /** The key is the upload, so a double click, a reload and a second tab all get one campaign. */
  async confirm(draft: Draft): Promise<string> {
    const account = await this.accounts.find(draft.accountId);
    const key = `console-${draft.listId}`;
    return (await this.creator.create(account, key, { fields: fieldsOf(draft) })).data.id;
  }

  discard({ accountId, listId }: Draft): Promise<void> {
    return this.lists.delete(accountId, listId);
  }
}
