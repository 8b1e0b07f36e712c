import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import type { MailClass } from '#paper/carriers';
import { readCarrierLimits, withinLimits } from '#paper/letters';
import {
  addressOf,
  assertListLength,
  findReturned,
  findStopped,
  Importer,
  Lists,
  readList,
  type ImportReport,
  type ListedRow,
} from '#paper/recipients';
import {
  designOf,
  LetterRenderer,
  LetterTemplates,
  likelyPrintTime,
  MissingFields,
  type LetterDesign,
} from '#paper/rendering';
import { MAX_LISTED } from '#paper/tables';
import { FairSemaphore } from '#platform/concurrency';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { liveAccountOf } from '#platform/ids';
import { readRequest, type CampaignInput } from './campaign-request.js';
import type { PreviewView } from './campaign-view.js';
import { IntakeTally, reportOf } from './intake.js';

type Counts = Omit<
  PreviewView,
  'duplicates' | 'doNotMail' | 'skipped' | 'import' | 'missingFields'
>;

/** For a caller that needs more of each row than a preview lists. */
interface PreviewWatcher {
  /** Given those of the last `rowsRead` rows that would get a letter, gives the ones to lay out. */
  narrow(chosen: ListedRow[], rowsRead: number): ListedRow[];
  cannotPrint(row: ListedRow): unknown;
}

/** Lays out every letter that a campaign would have, and stores nothing. */
@Injectable()
export class Previewer {
  /** An open workbook takes memory. Imports have their own turns, as a preview can take minutes. */
  private readonly files = new FairSemaphore(2, { perLane: 1 });
  /** Each holds two pages of rows, and two are enough to fill an account's share of the presses. */
  private readonly others = new FairSemaphore(Infinity, { perLane: 2 });

  constructor(
    private readonly db: Database,
    private readonly templates: LetterTemplates,
    private readonly renderer: LetterRenderer,
    private readonly lists: Lists,
    private readonly importer: Importer,
    private readonly settings: Settings,
  ) {}

  /** It stops early once `signal` says that nobody is waiting for the answer. */
  async preview(
    accountId: string,
    input: CampaignInput,
    signal?: AbortSignal,
    watcher?: PreviewWatcher,
  ): Promise<PreviewView> {
    const { templateId, source, dedupe, qrUrl, sendAt, mailClass } = readRequest(input);
    const template = await this.templates.find(accountId, templateId);
    const design = designOf(template, accountId);
    const missing = new MissingFields(template.fields);
    const tally = new IntakeTally(dedupe);
    const counts: Counts = {
      letters: 0,
      pages: 0,
      sheets: 0,
      unprintable: [],
      unprintableCount: 0,
      returned: [],
      returnedCount: 0,
    };

    // The presses lay one page out while the next is read.
    let layingOut = Promise.resolve();
    const take = async (rows: ListedRow[]) => {
      missing.see(rows);
      const chosen = tally.choose(rows, await findStopped(this.db, design, rows));
      const order = { qrUrl, mailClass, now: likelyPrintTime(sendAt) };
      const wanted = watcher?.narrow(chosen, rows.length) ?? chosen;
      await this.flagReturned(accountId, wanted, counts);
      await layingOut;
      layingOut = this.measure(design, wanted, order, counts, signal).then((unprintable) => {
        for (const row of unprintable) watcher?.cannotPrint(row);
      });
      // Its failure is thrown where it is next awaited.
      layingOut.catch(() => undefined);
    };

    const lane = liveAccountOf(accountId);
    let read: ImportReport | undefined;
    if ('listId' in source) {
      const list = await this.lists.get(accountId, source.listId);
      assertListLength(list);
      await this.others.take(lane, async () => {
        try {
          for await (const rows of readList(this.db, list.id)) await take(rows);
        } finally {
          await layingOut;
        }
      });
    } else {
      const reading = () => this.importer.preview(source, {}, take).finally(() => layingOut);
      read = await ('file' in source ? this.files : this.others).take(lane, reading);
    }
    const report = reportOf(tally.intake, read);
    const { duplicates, doNotMail, skipped } = report;
    return {
      ...counts,
      missingFields: missing.names,
      duplicates,
      doNotMail,
      skipped,
      import: report,
    };
  }

  private async flagReturned(accountId: string, rows: ListedRow[], counts: Counts): Promise<void> {
    for (const found of await findReturned(this.db, accountId, rows)) {
      if (++counts.returnedCount > MAX_LISTED) continue;
      const { row, recipientId, name } = found.row;
      const { id: returnedAddressId, returnedAt, reason } = found.entry;
      counts.returned.push({ row, recipientId, name, returnedAddressId, returnedAt, reason });
    }
  }

  /** Adds to `counts`, and gives the rows that cannot print. */
  private async measure(
    design: LetterDesign,
    rows: ListedRow[],
    { qrUrl, mailClass, now }: { qrUrl: string | null; mailClass: MailClass; now: Date },
    counts: Counts,
    signal?: AbortSignal,
  ): Promise<ListedRow[]> {
    const { threads } = this.renderer;
    const letters = rows.map((row, index) => {
      const recipient = { ...addressOf(row), fields: row.fields, meanings: row.meanings };
      return { id: String(index), recipient, qrUrl, mailClass };
    });
    const size = Math.min(
      this.renderer.lettersPerCall(design),
      Math.max(50, Math.ceil(rows.length / threads)),
    );
    const calls = Array.from({ length: Math.ceil(rows.length / size) }, (_, call) =>
      letters.slice(call * size, (call + 1) * size),
    );
    const limits = await readCarrierLimits(this.db, this.settings.printUrl);
    const isUnwanted = () => signal?.aborted ?? false;
    const layOut = async (some: typeof letters) =>
      withinLimits(
        limits,
        design,
        some,
        await this.renderer.measure(design, some, { now, isUnwanted }),
      );
    const layouts = await pMap(calls, layOut, { concurrency: threads, signal });
    for (const { letters: placed, faults, pageCount } of layouts) {
      counts.letters += placed.length;
      counts.pages += placed.reduce((pages, letter) => pages + letter.pageCount, 0);
      counts.sheets += design.duplex ? pageCount / 2 : pageCount;
      for (const { id, reason } of faults) {
        const { row, recipientId, name } = rows[Number(id)] as ListedRow;
        if (++counts.unprintableCount > MAX_LISTED) continue;
        counts.unprintable.push({ row, recipientId, name, reason });
      }
    }
    return layouts.flatMap(({ faults }) => faults.map(({ id }) => rows[Number(id)] as ListedRow));
  }
}
