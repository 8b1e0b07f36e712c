import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { textFromHtml } from './text-from-html.js';

interface Named {
  contentId: string | null;
}

const REFERENCE = /\bcid:(<[^"<>]{1,255}>|(?:(?!cid:)[^"<>\r\n]){1,800})/gi;
/** In CSS, between single quotes or with no quotes, a match runs on past the id. It may end at these. */
const ENDS = [/$/, /'/, /\)/, /&quot;/, /\s/, /[\s'),;&#?]|\/$/];
/** An email has at most 100 files. These limits bound the work on HTML that is full of `cid:`. */
const MAX_REFERENCES = 50_000;
const MAX_DISTINCT_REFERENCES = 1000;

/** A Content-ID is ASCII with no spaces. Clients also give file names as ids, which get a stand-in. */
export const headerIdOf = (contentId: string) =>
  /^[!-;=?-~]+$/.test(contentId) ? contentId : hash('sha256', contentId).slice(0, 20);

const decoded = (written: string) =>
  unescape(/&#?\w+;/.test(written) ? textFromHtml(written) : written);

const loosely = (id: string) => id.replace(/^<|>$/g, '').trim().toLowerCase();

/** Gives a function that finds which file the text after a `cid:` starts by naming. */
function readerOf<File extends Named>(files: File[]) {
  const exact = new Map(files.map((file) => [file.contentId, file]));
  const loose = new Map(files.map((file) => [loosely(file.contentId ?? ''), file]));
  return (text: string) => {
    for (const written of new Set(ENDS.map((end) => text.split(end, 1)[0] ?? ''))) {
      const id = exact.has(written) ? written : decoded(written);
      const file = exact.get(id) ?? loose.get(loosely(id));
      if (file) return { file, id, length: written.length };
    }
    return undefined;
  };
}

/**
 * The HTML in parts, with what `replacementOf` gives in place of each `cid:` URL that names one of the
 * files. One that stays as it is gives undefined, so that no step looks at more than one.
 */
export function* cutAtReferences<File extends Named, Replacement>(
  html: string,
  files: File[],
  replacementOf: (file: File, idAsWritten: string) => Replacement | undefined,
): Generator<string | Replacement | undefined, undefined> {
  const named = files.filter(({ contentId }) => contentId);
  const read = readerOf(named);
  const known = new Map<string, ReturnType<typeof read>>();
  let end = 0;
  let count = 0;
  for (const { 1: text = '', index } of named.length > 0 ? html.matchAll(REFERENCE) : []) {
    if (++count > MAX_REFERENCES || known.size === MAX_DISTINCT_REFERENCES) break;
    if (!known.has(text)) known.set(text, read(text));
    const found = known.get(text);
    const replacement = found && replacementOf(found.file, found.id);
    if (replacement) {
      yield html.slice(end, index);
      end = index + 'cid:'.length + found.length;
    }
    yield replacement;
  }
  yield html.slice(end);
}

/** Replaces each `cid:` URL that names one of the files, unless `urlOf` gives undefined. */
export function replaceReferences<File extends Named>(
  html: string,
  files: File[],
  urlOf: (file: File, idAsWritten: string) => string | undefined,
): string {
  return files.length === 0 ? html : [...cutAtReferences(html, files, urlOf)].join('');
}

/**
 * The files that the HTML shows. Only those are inline: mail programs hide an inline part from the
 * list of attachments, so any other would be seen nowhere. They also match ids exactly, so the HTML
 * that this gives names each file as its Content-ID does.
 */
export function linkFiles<File extends Named>(html: string | null | undefined, files: File[]) {
  const seen = new Set<File>();
  const linked = replaceReferences(html ?? '', files, (file, idAsWritten) => {
    seen.add(file);
    const id = headerIdOf(file.contentId ?? '');
    return id === idAsWritten ? undefined : `cid:${id.replace(/[^\w.@+=-]/g, percentEncoded)}`;
  });
  return { html: linked, shown: files.filter((file) => seen.has(file)) };
}

const percentEncoded = (character: string) => `%${character.charCodeAt(0).toString(16)}`;
