import { compile, type DomNode, type FormatCallback } from 'html-to-text';
import { DomUtils, Parser, type Handler } from 'htmlparser2';

// Converting is synchronous, and this bounds its time and memory.
const MAX_TAGS = 200_000;
const MAX_DEPTH = 128;
const MAX_LIST_INDENTS = 4;

const PARAGRAPHS = 'p h1 h2 h3 h4 h5 h6 blockquote table ul ol dl hr figure'.split(' ');
const LINES = 'div tr dt dd address center article aside footer form header main nav section'.split(
  ' ',
);
const TAGS_THAT_SHAPE_TEXT = new Set([
  ...PARAGRAPHS,
  ...LINES,
  ...'td th li a img br pre'.split(' '),
]);
const NEVER_SHOWN = new Set(['style', 'script', 'title', 'template']);
// Some template engines write the colon and spaces as entities.
const DISPLAY_NONE = /display(?:[\s:]|&#?\w+;){1,200}none/i;

type Attributes = Record<string, string | undefined>;

/**
 * What a reader sees in the HTML, as plain text: paragraphs, lists and each link's address. HTML with
 * too many tags gives no text, since a part of it would pass for the whole.
 */
export function textFromHtml(html: string): string {
  if (hasMoreTagsThan(html, MAX_TAGS)) return '';
  const texts: string[] = [];
  for (let rest = html; rest;) {
    const { visible, length } = readVisible(rest);
    texts.push(convert(visible).trim());
    rest = rest.slice(length);
  }
  // Empty layout elements each leave a blank line.
  return texts
    .filter(Boolean)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n');
}

export const hasMoreTagsThan = (html: string, count: number) =>
  html.split('<', count + 2).length > count + 1;

const isHidden = (tag: string, { hidden, style = '', 'data-skip-in-text': skip }: Attributes) =>
  NEVER_SHOWN.has(tag) || hidden !== undefined || skip === 'true' || DISPLAY_NONE.test(style);

/**
 * The HTML without what is hidden, and with only the tags that shape text. html-to-text's own
 * selectors could do this, but they are most of its cost, and throw on a tag named `constructor`.
 *
 * It stops after `length` characters if tags nest too deeply: the parser takes quadratic time on tags
 * that are never closed, and html-to-text recurses through them.
 */
function readVisible(html: string): { visible: string; length: number } {
  let [visible, length, tagStart, depth, hiddenDepth] = ['', html.length, 0, 0, 0];
  const handler: Partial<Handler> = {
    onopentagname() {
      tagStart = html.lastIndexOf('<', parser.endIndex - 1);
      if (++depth <= MAX_DEPTH) return;
      length = tagStart;
      parser.pause();
    },
    onopentag(tag, attributes: Attributes) {
      if (depth > MAX_DEPTH) return;
      if (hiddenDepth > 0 || isHidden(tag, attributes)) hiddenDepth++;
      else if (tag === 'a' || tag === 'img') visible += html.slice(tagStart, parser.endIndex + 1);
      else if (TAGS_THAT_SHAPE_TEXT.has(tag)) visible += `<${tag}>`;
    },
    ontext(text) {
      if (hiddenDepth === 0) visible += text.replaceAll('<', '&lt;');
    },
    onclosetag(tag) {
      if (depth-- > MAX_DEPTH) return;
      if (hiddenDepth > 0) hiddenDepth--;
      // A parser reads </br> as a second line break.
      else if (TAGS_THAT_SHAPE_TEXT.has(tag) && tag !== 'br') visible += `</${tag}>`;
    },
  };
  const parser = new Parser(handler, { decodeEntities: false });
  parser.end(html);
  return { visible, length };
}

type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number];

const attributesOf = (element: DomNode) => element.attribs as Attributes;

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
  const own = element as unknown as Element;
  // Links that are never closed nest, and each would read the text of all the rest as its label.
  const holdsLink = DomUtils.existsOne(({ name }) => name === 'a', own.children);
  if (holdsLink || DomUtils.textContent(own).trim() !== target) builder.addInline(` (${target})`);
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

const formatted = (selectors: string[], format: string, lineBreaks?: number) =>
  selectors.map((selector) => ({
    selector,
    format,
    options: { leadingLineBreaks: lineBreaks, trailingLineBreaks: lineBreaks },
  }));

const convert = compile({
  wordwrap: false,
  whitespaceCharacters: ' \t\r\n\f\u00a0',
  baseElements: { selectors: [] },
  formatters: { image, cell, link, listItem },
  selectors: [
    ...formatted(PARAGRAPHS, 'block', 2),
    ...formatted([...LINES, 'li > ul', 'li > ol'], 'block', 1),
    ...formatted(['td', 'th'], 'cell'),
    ...formatted(['li'], 'listItem'),
    ...formatted(['a'], 'link'),
    ...formatted(['img'], 'image'),
  ],
});
