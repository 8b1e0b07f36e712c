/**
 * Markdown reads much that a letter writer types as markup: a date as a list, a blank to fill in as
 * a rule, a product as emphasis. Such characters are swapped for stand-ins while it parses.
 */
const MARKS = '*_~`#>.)';
/** Unicode reserves these for a program's own use, so no input has one. */
const FIRST_STAND_IN = 0xfde0;

const hidden = (text: string) =>
  text.replace(/[*_~`#>.)]/g, (mark) => String.fromCharCode(FIRST_STAND_IN + MARKS.indexOf(mark)));

export const restoreTyped = (text: string) =>
  text.replace(/[\uFDE0-\uFDE7]/g, (standIn) =>
    MARKS.charAt(standIn.charCodeAt(0) - FIRST_STAND_IN),
  );

/** The ends of a value's slot count as a letter or digit. */
const WORD = String.raw`[\p{L}\p{N}\uFDD0\uFDD1]`;
const NOT_MARKUP = new RegExp(
  [
    // Kund*innen, 3*4*5, O`Brien
    String.raw`(?<=${WORD})[*\x60](?=${WORD})`,
    String.raw`(?<=\d)\*+(?=\d)`,
    // ***-**-1234, __/__/____
    String.raw`(?<![^\s(])[*_]+(?:[-/.:][*_]+)+(?!${WORD})`,
    // A footnote's mark, a masked number, a blank to fill in, an ornament
    String.raw`(?<=\()\*+(?=\))|\*{4,}|_{3,}|~{3,}`,
    String.raw`^[*_][*_ \t]*$`,
    // "# 4711" and "> 30 days", and the sign that ends "## Invoice #"
    String.raw`^ {0,3}(?:#(?=[ \t][\d \t/-]*$|$)|>(?=[ \t]?[\d=\p{Sc}]|\uFDD0))`,
    String.raw`(?<=\S[ \t])#+(?=[ \t]*$)`,
  ].join('|'),
  'gmu',
);
const NUMBERED = /^([ \t>]*(?:[-+*] +)?)(\d{1,9})[.)](?=\s|$)/gm;

/** A numbered line is a list item only next to the number before or after it. */
function hideLoneNumbers(source: string): string {
  const lines = Array.from(source.matchAll(NUMBERED), ({ index, 1: indent = '', 2: digits }) => ({
    index,
    // " 9." lines up with "10.".
    depth: Math.floor(indent.length / 2),
    number: Number(digits),
  }));
  const listed = new Set<number>();
  const lastAt = new Map<number, (typeof lines)[number]>();
  for (const line of lines) {
    const last = lastAt.get(line.depth);
    if (last?.number === line.number - 1) listed.add(last.index).add(line.index);
    lastAt.set(line.depth, line);
  }
  return source.replace(NUMBERED, (start, _indent, _digits, index: number) =>
    listed.has(index) ? start : start.slice(0, -1) + hidden(start.slice(-1)),
  );
}

export const protectTyped = (source: string) =>
  hideLoneNumbers(source).replace(NOT_MARKUP, (marks, index: number, whole: string) =>
    whole[index - 1] === '\\' ? marks : hidden(marks),
  );
