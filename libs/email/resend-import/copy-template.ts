import { NIL, v5, validate } from 'uuid';
import { adoptTemplate, lockAdoptedTemplate } from '#email/templates';
import type { Transaction } from '#platform/database';
import { invalid } from '#platform/errors';
import { isRecord } from '#platform/validation';
import { copyItem, dateOf, type ImportContext } from './copy-item.js';
import { findMarkupVariables, htmlKeysIn, keysIn, takingAsHtml } from './markup-variables.js';
import type { ResendItem } from './resend-api.js';

const RESERVED_AT_RESEND = /^(FIRST_NAME|LAST_NAME|EMAIL|(RESEND_)?UNSUBSCRIBE_URL)$/;

const orNull = (value: unknown) => (value === '' ? null : (value ?? null));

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
  const variables = [source.variables]
    .flat()
    .filter(isRecord)
    .map(({ key, type, fallback_value }) => ({ key, type, fallback_value }));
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
  const copy = await copyItem(context, {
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
  });
  if (!copy) return;

  const check = (message: string) => report.check('templates', name, message);
  const { alias, html, draftVersionId, publishedVersionId } = copy.state;
  const { evident, possible } = findMarkupVariables(html, variables);
  const remedy = 'import again with --html KEY, or write {{{KEY|html}}} in the template';
  if (alias !== orNull(source.alias)) {
    check('Its alias belongs to another template here, which emails that use the alias will get.');
  }
  if (isPublished && mayBeDraft && draftVersionId !== publishedVersionId) {
    check(
      'Not published: it has unpublished changes at Resend. Check this draft, then publish it.',
    );
  }
  const reserved = [...new Set(keysIn(html))].filter((key) => RESERVED_AT_RESEND.test(key));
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
