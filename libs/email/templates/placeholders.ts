import { invalid } from '#platform/errors';

// Editors take a brace for a stray character, and write it percent-encoded or as an entity.
const OPEN = String.raw`(?:\{|%7B|&#0{0,4}123;|&#x0{0,4}7B;|&l(?:brace|cub);)`;
const CLOSE = String.raw`(?:\}|%7D|&#0{0,4}125;|&#x0{0,4}7D;|&r(?:brace|cub);)`;
const SPACE = String.raw`(?: *|(?:[ +\xa0]|%20|%C2%A0|&nbsp;){1,8})`;
const KEY = String.raw`${SPACE}(\w+)${SPACE}`;
const PLACEHOLDER = new RegExp(
  String.raw`${OPEN}{3}${KEY}${CLOSE}{3}|${OPEN}{2}${KEY}${CLOSE}{2}|\{\{\{ *(\w+) *\| *html *\}\}\}`,
  'gi',
);

// Each of these would otherwise reach the reader as it is written.
const OTHER_SYNTAX = new RegExp(
  [
    // A path or a filter.
    String.raw`(?:\{|%7B){3}(?!\{|%7B|${KEY}${CLOSE}{3})(?!(?<=\{\{\{) *\w+ *\| *html *\}\}\})`,
    // A block or a partial.
    String.raw`(?:\{|%7B){2}${SPACE}(?:[#/>]|%23|%2F|%3E)${SPACE}[a-z]`,
    // `|html` between two braces, where it takes three.
    String.raw`(?<!\{)\{\{ *\w+ *\| *html *\}\}`,
    // Encoded twice: by mistake, or as a link within a link, and the value differs between the two.
    String.raw`(?:%257B){2}`,
  ].join('|'),
  'i',
);

const WORD_BREAKS = ' \t\r\n<>';
const LINK_ATTRIBUTE = String.raw`(?:href|src|background|action)\s*=`;
const LINK = new RegExp(String.raw`^${LINK_ATTRIBUTE}|://`, 'i');
const BEFORE_QUOTED_LINK = new RegExp(String.raw`\s${LINK_ATTRIBUTE}\s*$`, 'i');
const PAST_HOST = /[?#]|(?<![/:])\/(?!\/)/;
const SCHEME_AT_END = /https?:\/\/$/i;

export interface Placeholder {
  key: string;
  /** What is sent if the placeholder turns out to be prose. */
  written: string;
  /** It is a placeholder only if its key is declared or given. */
  mayBeProse: boolean;
  /** Written `{{{KEY|html}}}`. */
  takesHtml: boolean;
  /** An editor encoded it within a link's path, query or fragment, so its value is encoded too. */
  isUrlComponent: boolean;
  /** The `http://` before an encoded placeholder, which editors add to a link that seems to lack one. */
  scheme: string;
}

export interface ParsedText {
  parts: (string | Placeholder)[];
  /** How often each distinct placeholder occurs, so that the size is known before the text is made. */
  counts: Map<Placeholder, number>;
  placeholderCount: number;
  literalLength: number;
}

/** Splits a text at its placeholders, in time that follows its length. */
export function parseText(text: string): ParsedText {
  const parsed: ParsedText = {
    parts: [],
    counts: new Map(),
    placeholderCount: 0,
    literalLength: 0,
  };
  const addLiteral = (literal: string) => {
    if (literal) parsed.parts.push(literal);
    parsed.literalLength += literal.length;
  };
  const distinct = new Map<string, Placeholder>();
  let end = 0;
  let place = OUTSIDE_LINKS;
  for (const match of text.matchAll(PLACEHOLDER)) {
    const before = text.slice(end, match.index);
    end = match.index + match[0].length;
    place = placeAfter(place, before);
    const found = placeholderOf(match, place, before);
    const identity = `${found.written} ${String(found.mayBeProse)} ${String(found.isUrlComponent)}`;
    const placeholder = distinct.get(identity) ?? found;
    distinct.set(identity, placeholder);
    addLiteral(before.slice(0, before.length - placeholder.scheme.length));
    parsed.parts.push(placeholder);
    parsed.counts.set(placeholder, (parsed.counts.get(placeholder) ?? 0) + 1);
    parsed.placeholderCount++;
  }
  addLiteral(text.slice(end));
  return parsed;
}

interface Place {
  isLink: boolean;
  isPastHost: boolean;
  /** The quote that will end the link, if it is in one. */
  quote?: string;
}

const OUTSIDE_LINKS: Place = { isLink: false, isPastHost: false };

/** A link is a quoted attribute or else one word, and may run on through several placeholders. */
function placeAfter(place: Place, literal: string): Place {
  if (place.quote && !literal.includes(place.quote))
    return { ...place, isPastHost: place.isPastHost || PAST_HOST.test(literal) };
  for (const quote of `"'`) {
    const at = literal.lastIndexOf(quote);
    const link = literal.slice(at + 1);
    const opensLink = at > 0 && BEFORE_QUOTED_LINK.test(literal.slice(Math.max(0, at - 40), at));
    if (opensLink && !link.includes('>'))
      return { isLink: true, isPastHost: PAST_HOST.test(link), quote };
  }
  let start = literal.length;
  while (start > 0 && !WORD_BREAKS.includes(literal.charAt(start - 1))) start--;
  const { isLink, isPastHost } = start === 0 ? place : OUTSIDE_LINKS;
  const word = literal.slice(start);
  return { isLink: isLink || LINK.test(word), isPastHost: isPastHost || PAST_HOST.test(word) };
}

function placeholderOf(match: RegExpMatchArray, place: Place, before: string): Placeholder {
  const [whole, triple, double, html] = match;
  const hasEntities = whole.startsWith('&');
  const isEncodedLink = whole.includes('%') || (hasEntities && place.isLink);
  const isUrlComponent = isEncodedLink && place.isPastHost;
  const scheme = (isEncodedLink && !isUrlComponent && SCHEME_AT_END.exec(before)?.[0]) || '';
  return {
    key: triple ?? double ?? html ?? '',
    written: scheme + whole,
    // Outside a link, entities are also how an author shows braces to the reader.
    mayBeProse: double !== undefined || (hasEntities && !isEncodedLink),
    takesHtml: html !== undefined,
    isUrlComponent,
    scheme,
  };
}

/** Stops counting once it is past `limit`. */
export function countPlaceholders(text: string, limit: number): number {
  const matches = text.matchAll(PLACEHOLDER);
  let count = 0;
  while (count <= limit && !matches.next().done) count++;
  return count;
}

export function assertKnownSyntax(field: string, text: string): void {
  const start = text.search(OTHER_SYNTAX);
  if (start === -1) return;
  const [found = ''] = text.slice(start, start + 44).split(/[}"<]/);
  throw invalid(
    field,
    `${field} holds "${found.toWellFormed()}", but only {{{KEY}}} is supported, or {{{KEY|html}}} for a value that is HTML`,
  );
}
