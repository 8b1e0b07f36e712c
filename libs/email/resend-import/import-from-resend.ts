import { messageOf, Refusal } from '#platform/errors';
import type { Outbound } from '#platform/http-client';
import { copyDomain } from './copy-domain.js';
import type { ImportContext } from './copy-item.js';
import { copySuppressions } from './copy-suppressions.js';
import { copyTemplate } from './copy-template.js';
import { copyWebhook } from './copy-webhook.js';
import { KINDS, Report, type Kind } from './report.js';
import { NotGiven, type ResendApi, type ResendItem } from './resend-api.js';
import { countImportedExcept } from './sql/imported-items.js';

export interface ResendImport extends Omit<ImportContext, 'report' | 'afterList'> {
  resend: ResendApi;
  /** Judges webhooks' URLs. */
  outbound: Outbound;
  /** Variables that every template takes as HTML. */
  htmlKeys: string[];
  onProgress: (kind: Kind, read: number) => void;
}

type Context = ResendImport & ImportContext;

/** Copies an account from Resend. It never throws: the report says what was done before a failure. */
export async function importFromResend(options: ResendImport): Promise<Report> {
  const report = new Report();
  for (const kind of KINDS) {
    try {
      await copyList({ ...options, report, afterList: [] }, kind);
    } catch (error) {
      report.failures.push(`Stopped at the ${kind}: ${messageOf(error)}`);
      if (!(error instanceof NotGiven)) break;
    }
  }
  return report;
}

async function copyList(context: Context, kind: Kind): Promise<void> {
  const { db, accountId, resend, report, onProgress } = context;
  const ids: string[] = [];
  for await (const page of resend.pages(kind)) {
    if (kind === 'suppressions') await copySuppressions(context, page);
    else for (const summary of page) await copyOrRefuse(context, kind, summary);
    onProgress(kind, ids.push(...page.map(({ id }) => id)));
  }
  for (const step of context.afterList) await step();

  const { kept } = report.counts[kind];
  if (kind === 'suppressions' && kept > 0) {
    report.check(kind, null, `Removed here, and not brought again: ${kept}.`);
  }
  const gone = await countImportedExcept(db, accountId, kind, ids);
  if (gone > 0) {
    report.check(
      kind,
      null,
      `Imported before and no longer at Resend: ${gone}. An import deletes nothing here.`,
    );
  }
}

async function copyOrRefuse(
  context: Context,
  kind: Exclude<Kind, 'suppressions'>,
  summary: ResendItem,
) {
  const { resend, report, htmlKeys, outbound } = context;
  const name = nameOf(summary);
  try {
    // The list gives all that is needed of a domain.
    const source = kind === 'domains' ? summary : await resend.item(kind, summary.id);
    if (kind === 'domains') await copyDomain(context, name, source);
    else if (kind === 'templates') await copyTemplate(context, name, source, htmlKeys);
    else await copyWebhook(context, name, source, outbound);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof NotGiven)) throw error;
    report.refuse(kind, name, error.message);
  }
}

/** A webhook's URL may hold a password or a token, before its host or in its query. */
function nameOf({ id, name, endpoint }: ResendItem): string {
  if (typeof name === 'string' && name) return name;
  if (typeof endpoint !== 'string' || !URL.canParse(endpoint)) return id;
  const { origin, pathname } = new URL(endpoint);
  return origin + pathname;
}
