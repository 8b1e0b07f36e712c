import { NIL, v5, validate } from 'uuid';
import { adoptTemplate, lockAdoptedTemplate } from '#email/templates';
import type { Transaction } from '#platform/database';
import { invalid } from '#platform/errors';
import { isRecord } from '#platform/validation';
import { copyItem, dateOf, type ImportContext, type ItemCopy } from './copy-item.js';
import {
  findMarkupVariables,
  htmlKeysIn,
  placeholdersIn,
  takingAsHtml,
} from './markup-variables.js';
import { Report } from './report.js';
import type { ResendItem } from './resend-api.js';

const RESERVED_AT_RESEND = /^(FIRST_NAME|LAST_NAME|EMAIL|(RESEND_)?UNSUBSCRIBE_URL)$/;

const orNull = (value: unknown) => (value === '' ? null : (value ?? null));

/**
 * Resend's API also describes booleans, lists and objects, and does not tie a fallback to its type.
 * One that the template never shows changes no email, and must not keep the template out.
 */
function variablesOf(source: ResendItem, shownKeys: Set<string>) {
  return [source.variables]
    .flat()
    .filter(isRecord)
    .flatMap(({ key, type, fallback_value: fallback = null }) => {
      if (type === 'number' && typeof fallback === 'string') {
        const number = fallback === '' ? null : Number(fallback);
        // A fallback such as "9.90" or "n/a" must be shown as it is written.
        const isNumber =
          number === null || (Number.isFinite(number) && String(number) === fallback);
        return {
          key,
          type: isNumber ? type : 'string',
          fallback_value: isNumber ? number : fallback,
        };
      }
      if (type === 'string' || type === 'boolean') {
        const isScalar = typeof fallback === 'number' || typeof fallback === 'boolean';
        return { key, type: 'string', fallback_value: isScalar ? String(fallback) : fallback };
      }
      const isKept = type === 'number' || shownKeys.has(String(key));
      return isKept ? { key, type, fallback_value: fallback } : [];
    });
}

/** `htmlKeys` are the variables that the operator says are HTML. */
export async function copyTemplate(
  context: ImportContext,
  name: string,
  source: ResendItem,
  htmlKeys: string[],
): Promise<void> {
  const { accountId, report } = context;
  // An id that is no UUID cannot be kept, and gives the same new one each time.
  const id = validate(source.id) ? source.id.toLowerCase() : v5(source.id, NIL);
  const shownKeys = new Set(
    [source.subject, source.html, source.text]
      .flatMap((text) => (typeof text === 'string' ? placeholdersIn(text) : []))
      .map(({ key }) => key),
  );
  const variables = variablesOf(source, shownKeys);
  const isPublished = source.status === 'published';
  // Resend's API gives one version of a template, which may then be the draft.
  const mayBeDraft = source.has_unpublished_versions === true;

  const adopt = (tx: Transaction, keys: string[]) => {
    const html = takingAsHtml(typeof source.html === 'string' ? source.html : '', keys);
    return adoptTemplate(tx, accountId, {
      id,
      createdAt: dateOf(source.created_at),
      publish: isPublished && !mayBeDraft && !findMarkupVariables(html, variables).evident.length,
      body: {
        name: source.name,
        alias: orNull(source.alias),
        from: orNull(source.from),
        reply_to: orNull(source.reply_to),
        subject: orNull(source.subject),
        html,
        text: source.text ?? null,
        variables,
      },
    });
  };
  const read = (tx: Transaction) => lockAdoptedTemplate(tx, accountId, id);
  const item: ItemCopy<NonNullable<Awaited<ReturnType<typeof read>>>> = {
    kind: 'templates',
    name,
    source,
    read,
    async create(tx) {
      if (await read(tx)) throw invalid('id', 'This account already has a template with its id');
      await adopt(tx, htmlKeys);
      return id;
    },
    // A variable that an earlier import took as HTML stays so.
    update: (tx, _, { html }) => adopt(tx, [...htmlKeys, ...htmlKeysIn(html)]),
  };
  const copy = await copyItem(context, item);
  if (!copy) return;

  const check = (message: string) => report.check('templates', name, message);
  const { alias, html, draftVersionId, publishedVersionId } = copy.state;
  const { evident, possible } = findMarkupVariables(html, variables);
  const remedy = 'import again with --html KEY, or write {{{KEY|html}}} in the template';
  if (alias !== orNull(source.alias)) {
    // At Resend the alias may have moved from a template that is further down the list.
    context.afterList.push(async () => {
      const again = await copyItem({ ...context, report: new Report() }, item);
      if (again?.state.alias !== orNull(source.alias))
        check(
          'Its alias belongs to another template here, which emails that use the alias will get.',
        );
    });
  }
  if (isPublished && mayBeDraft && draftVersionId !== publishedVersionId) {
    check(
      'Not published: it has unpublished changes at Resend. Check this draft, then publish it.',
    );
  }
  const reserved = [...shownKeys].filter((key) => RESERVED_AT_RESEND.test(key));
  if (reserved.length > 0) {
    check(`There are no contacts here, so each email must give ${reserved.join(', ')}.`);
  }
  if (evident.length > 0) {
    check(
      `Not published: it seems to take HTML in ${evident.join(', ')}, which would be escaped here. If so, ${remedy}. If not, publish it.`,
    );
  }
  if (possible.length > 0) {
    check(
      `Unlike Resend, Sendonce escapes ${possible.join(', ')}. For a value that is HTML, ${remedy}.`,
    );
  }
}
