import { compile, type DomNode, type FormatCallback } from 'html-to-text';
import { DomUtils, Parser } from 'htmlparser2';

const MAX_DEPTH = 128;
const MAX_ELEMENTS = 10_000;
const MAX_LIST_INDENTS = 4;

/** What a reader sees in the HTML, as plain text: paragraphs, lists and each link's address. */
export function textFromHtml(html: string): string {
  const texts: string[] = [];
  for (let rest = html; rest;) {
    const end = convertibleLength(rest);
    texts.push(convert(rest.slice(0, end)).trim());
    rest = rest.slice(end);
  }
  // Empty layout elements each leave a blank line.
  return texts
    .filter(Boolean)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}

/**
 * html-to-text builds a tree and recurses through it, and its parser takes quadratic time on tags
 * that are never closed. Its own limits drop text, so unusually deep or long HTML goes in pieces.
 */
function convertibleLength(html: string): number {
  let [depth, elements, length] = [0, 0, html.length];
  const parser = new Parser({
    onopentagname() {
      if (++depth <= MAX_DEPTH && ++elements <= MAX_ELEMENTS) return;
      length = html.lastIndexOf('<', parser.endIndex - 1);
      parser.pause();
    },
    onclosetag: () => depth--,
  });
  parser.write(html);
  return length;
}

const attributesOf = (element: DomNode) => element.attribs as Record<string, string | undefined>;

const unlessHidden: FormatCallback = (element, walk, builder) => {
  const { style = '', ...attribs } = attributesOf(element);
  if (!/display\s*:\s*none/i.test(style)) walk([{ ...element, attribs }], builder);
};

const image: FormatCallback = (element, _walk, builder) => {
  const { alt } = attributesOf(element);
  if (alt) builder.addInline(` ${alt} `);
};

const cell: FormatCallback = (element, walk, builder) => {
  builder.addInline(' ');
  walk(element.children, builder);
};

/** The built-in format copies every word once for each link that is open around it. */
const link: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  const target = (attributesOf(element).href ?? '').trim().replace(/^(?:mailto|tel):/i, '');
  if (!target || target.startsWith('#')) return;
  const label = DomUtils.textContent(element as Parameters<typeof DomUtils.textContent>[0]);
  if (label.trim() !== target) builder.addInline(` (${target})`);
};

const itemCounts = new WeakMap<DomNode, number>();

/** The built-in lists indent every line at every level, and throw on a large Roman numeral. */
const listItem: FormatCallback = (element, walk, builder) => {
  const list = element.parent ?? element;
  const number = (itemCounts.get(list) ?? 0) + 1;
  itemCounts.set(list, number);
  let indents = 0;
  for (let above = element.parent; above; above = above.parent) if (above.name === 'li') indents++;
  const indent = '  '.repeat(Math.min(indents, MAX_LIST_INDENTS));
  const marker = list.name === 'ol' ? `${number}.` : '-';
  builder.openBlock();
  walk(element.children, builder);
  builder.closeBlock({ blockTransform: (text) => text && `${indent}${marker} ${text}` });
};

const formatted = (selectors: string, format: string, lineBreaks?: number) =>
  selectors.split(', ').map((selector) => ({
    selector,
    format,
    options: { leadingLineBreaks: lineBreaks, trailingLineBreaks: lineBreaks },
  }));

const convert = compile({
  wordwrap: false,
  whitespaceCharacters: ' \t\r\n\f\u00a0',
  // Mail programs show text that lies outside <body> too.
  baseElements: { selectors: [] },
  formatters: { unlessHidden, image, cell, link, listItem },
  selectors: [
    ...formatted('h1, h2, h3, h4, h5, h6, blockquote, table, ul, ol, dl, hr, figure', 'block', 2),
    ...formatted('tr, dt, dd, address, center, li > ul, li > ol', 'block', 1),
    ...formatted('td, th', 'cell'),
    ...formatted('li', 'listItem'),
    ...formatted('a', 'link'),
    ...formatted('img', 'image'),
    ...formatted('[style*=none i]', 'unlessHidden'),
    ...formatted('title, template, [hidden], [data-skip-in-text=true]', 'skip'),
  ],
});
