import { Parser } from 'htmlparser2';
import { parseText, type Placeholder } from '#email/templates';

const HOLDS_NO_TEXT = new Set(
  'html head table thead tbody tfoot tr colgroup ul ol dl select'.split(' '),
);
const MARKUP = /<\/?[a-z][^<>]*>|&#?\w+;/i;
const NAMED_AS_MARKUP = /html|markup/i;

export const placeholdersIn = (text: string) => [...parseText(text).counts.keys()];

export const htmlKeysIn = (html: string) =>
  placeholdersIn(html).flatMap(({ key, takesHtml }) => (takesHtml ? key : []));

/** One that an editor has encoded is in a link, where markup has no place. */
const couldTakeHtml = ({ written, takesHtml }: Placeholder) =>
  !takesHtml && written.startsWith('{{');

export const takingAsHtml = (html: string, keys: string[]) =>
  parseText(html)
    .parts.map((part) => {
      if (typeof part === 'string') return part;
      return couldTakeHtml(part) && keys.includes(part.key)
        ? `{{{${part.key}|html}}}`
        : part.written;
    })
    .join('');

const holdsOnlyPlaceholders = (text: string) =>
  parseText(text).parts.every((part) => typeof part !== 'string' || !part.trim());

/**
 * Resend puts values into HTML as they are, and Sendonce escapes them. The values are not known here,
 * so this sorts a template's variables into those that it shows to be markup, and those that may be.
 */
export function findMarkupVariables(
  html: string,
  variables: { key: unknown; type: unknown; fallback_value: unknown }[],
) {
  const declared = (key: string) => variables.find((each) => each.key === key);
  const keysIn = (text: string) =>
    placeholdersIn(text)
      .filter((each) => couldTakeHtml(each) && (!each.mayBeProse || declared(each.key)))
      .map(({ key }) => key);
  const evident = new Set<string>();
  const possible = new Set<string>();
  const open: string[] = [];
  new Parser(
    {
      onopentagname: (tag) => open.push(tag),
      onclosetag: () => open.pop(),
      onattribute: (name) => keysIn(name).forEach((key) => evident.add(key)),
      // Outlook shows what is in a conditional comment.
      oncomment: (text) => keysIn(text).forEach((key) => possible.add(key)),
      ontext(text) {
        const parent = open.at(-1) ?? 'body';
        const isWholeBody = parent === 'body' && holdsOnlyPlaceholders(text);
        const found = isWholeBody || HOLDS_NO_TEXT.has(parent) ? evident : possible;
        for (const key of keysIn(text)) found.add(key);
      },
    },
    { decodeEntities: false, lowerCaseAttributeNames: false },
  ).end(html);

  for (const key of new Set(keysIn(html))) {
    const { type, fallback_value: fallback } = declared(key) ?? {};
    if (NAMED_AS_MARKUP.test(key) || (typeof fallback === 'string' && MARKUP.test(fallback))) {
      evident.add(key);
    }
    if (type === 'number') evident.delete(key);
    if (type === 'number' || evident.has(key)) possible.delete(key);
  }
  return { evident: [...evident], possible: [...possible] };
}
