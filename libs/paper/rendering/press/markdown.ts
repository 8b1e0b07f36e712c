import markdownIt, { type Token } from 'markdown-it';
import { Unprintable } from './job.js';
import { INCH, MM } from './geometry.js';
import { PAGE_BREAK } from './merge.js';
import { protectTyped, restoreTyped } from './typed-text.js';

interface TextRun {
  text: string;
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
}

export interface ImageRun {
  image: string;
  /** In points. */
  width: number;
  height?: number;
}

export type Run = TextRun | ImageRun;

interface List {
  kind: 'list';
  /** One for each item. */
  markers: string[];
  items: Block[][];
}

export type Block = { rtl?: boolean } & (
  | { kind: 'paragraph'; runs: Run[] }
  | { kind: 'heading'; level: number; runs: Run[] }
  | List
  | { kind: 'quote'; blocks: Block[] }
  | { kind: 'table'; align: string[]; rows: Run[][][]; widths?: number[] }
  | { kind: 'rule' | 'pagebreak' }
);

const DEFAULT_IMAGE_WIDTH = 50 * MM;
const AMOUNT = /^(?:[A-Z]{1,3}\s?)?(?:\p{Sc}\s?)?\p{N}/u;
const STYLES: Record<string, 'bold' | 'italic' | 'struck' | undefined> = {
  strong: 'bold',
  em: 'italic',
  s: 'struck',
};

function parserWithout(...rules: string[]) {
  // A letter writer who indents a paragraph does not mean code, and "[1]: See over" is not a link.
  const parser = markdownIt().disable(['code', 'reference', ...rules]);
  parser.normalizeLink = parser.normalizeLinkText = (link) => link;
  return parser;
}

// Dashes under a column of amounts do not make it a heading.
const markdown = parserWithout('lheading');
const releasedMarkdown = parserWithout();

/** The id and width in `![Signature](image:ID "40mm")`. */
export function imageOf(source: string, title: string): ImageRun {
  const id = /^image:([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.exec(source)?.[1];
  if (!id) throw new Unprintable('An image must be uploaded first, and written as ![](image:ID)');
  if (!title) return { image: id, width: DEFAULT_IMAGE_WIDTH };
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(mm|cm|in)$/.exec(title) ?? [];
  const width = Number(amount) * (unit === 'in' ? INCH : unit === 'cm' ? 10 * MM : MM);
  if (width > 0) return { image: id, width };
  throw new Unprintable('The width of an image must look like "40mm" or "1.5in"');
}

const attribute = (token: Token, name: string) => String(token.attrGet(name) ?? '');

function runsOf(inline: Token | undefined): Run[] {
  const runs: Run[] = [];
  const depth = { bold: 0, italic: 0, struck: 0 };
  let link = { target: '', text: '' };
  let open: TextRun | undefined;
  const write = (text: string) => {
    if (!text) return;
    if (!open) {
      runs.push((open = { text: '' }));
      for (const style of ['bold', 'italic', 'struck'] as const)
        if (depth[style]) open[style] = true;
    }
    open.text += restoreTyped(text);
    link.text += text;
  };

  for (const token of inline?.children ?? []) {
    const style = STYLES[token.tag];
    if (style || token.type === 'image') open = undefined;

    if (style) depth[style] += token.nesting;
    else if (token.type === 'image') {
      runs.push(imageOf(attribute(token, 'src'), attribute(token, 'title')));
    } else if (token.type === 'link_open') {
      link = { target: attribute(token, 'href').replace(/^(mailto|tel):/, ''), text: '' };
    } else if (token.type === 'link_close') {
      // Paper cannot be clicked.
      if (link.target && link.target !== link.text) write(` (${link.target})`);
    } else if (token.tag === 'br') write('\n');
    else write(token.content.replace(/<br ?\/?>/gi, '\n'));
  }
  return runs;
}

interface Node {
  token: Token;
  children: Node[];
}

function treeOf(tokens: Token[]): Node[] {
  const root: Node[] = [];
  const open = [root];
  for (const token of tokens) {
    const children: Node[] = [];
    if (token.nesting < 0) open.pop();
    else open.at(-1)?.push({ token, children });
    if (token.nesting > 0) open.push(children);
  }
  return root;
}

const textOf = ({ children }: Node) => runsOf(children[0]?.token);

function blockOf(node: Node): Block {
  const { token, children } = node;
  switch (token.type) {
    case 'heading_open':
      return { kind: 'heading', level: Number(token.tag[1]), runs: textOf(node) };
    case 'bullet_list_open':
    case 'ordered_list_open': {
      const markers = children.map((item) => item.token.info + item.token.markup);
      return { kind: 'list', markers, items: children.map((item) => item.children.map(blockOf)) };
    }
    case 'blockquote_open':
      return { kind: 'quote', blocks: children.map(blockOf) };
    case 'table_open': {
      const rows = children.flatMap((section) => section.children);
      const align = (rows[0]?.children ?? []).map(
        (cell) => attribute(cell.token, 'style').split(':')[1] ?? 'start',
      );
      return { kind: 'table', align, rows: rows.map((row) => row.children.map(textOf)) };
    }
    case 'hr':
      return { kind: 'rule' };
    case 'fence':
      return { kind: 'paragraph', runs: [{ text: restoreTyped(token.content).trimEnd() }] };
    default:
      if (children[0]?.token.content === PAGE_BREAK) return { kind: 'pagebreak' };
      return { kind: 'paragraph', runs: textOf(node) };
  }
}

/** Markdown drops the cells that a row has beyond its header's. */
function assertNoCellIsLost(tokens: Token[], lines: string[]): void {
  let cells = 0;
  let row = '';
  for (const { type, map } of tokens) {
    if (type === 'tr_open') [cells, row] = [0, lines[map?.[0] ?? 0] ?? ''];
    if (type === 'td_open' || type === 'th_open') cells++;
    if (type !== 'tr_close') continue;
    const typed = row.replace(/^[\s>]*\|/, '').split(/(?<!\\)\|/);
    if (typed.slice(cells).some((cell) => cell.trim() !== '')) {
      throw new Unprintable('A row of a table has more cells than its header');
    }
  }
}

export function parseMarkdown(source: string): Block[] {
  const tokens = markdown.parse(protectTyped(source), {});
  assertNoCellIsLost(tokens, source.split('\n'));
  return treeOf(tokens).map(blockOf);
}

/** As version 0.1.0 read it: a list counts on from its first number, and every bullet is a dot. */
export function parseReleasedMarkdown(source: string): Block[] {
  const renumber = ({ token, children }: Node): void => {
    const start = Number(attribute(token, 'start') || 1);
    children.forEach((child, at) => {
      if (token.tag === 'ol') Object.assign(child.token, { info: String(start + at), markup: '.' });
      if (token.tag === 'ul') child.token.markup = '•';
      renumber(child);
    });
  };
  const tree = treeOf(releasedMarkdown.parse(source, {}));
  tree.forEach(renumber);
  return tree.map(blockOf);
}

/**
 * Dashes and asterisks become bullets, unless they may mean something: a minus before an amount, or
 * the mark of a lone footnote. Call it once the values are in.
 */
export function markersOf({ markers, items }: List): string[] {
  const mayBeSigned = ([block]: Block[]) => {
    const [run] = block && 'runs' in block ? block.runs : [];
    return !block || (run !== undefined && 'text' in run && AMOUNT.test(run.text));
  };
  const isFootnote = markers.length === 1 && markers[0] === '*';
  if (isFootnote || items.some(mayBeSigned)) return markers;
  return markers.map((marker) => (marker === '-' || marker === '*' ? '•' : marker));
}

/** A copy of a block with every run replaced. */
export function mapRuns(block: Block, change: (run: Run) => Run): Block {
  const all = (blocks: Block[]) => blocks.map((inner) => mapRuns(inner, change));
  if ('runs' in block) return { ...block, runs: block.runs.map(change) };
  if ('items' in block) return { ...block, items: block.items.map(all) };
  if ('blocks' in block) return { ...block, blocks: all(block.blocks) };
  if (!('rows' in block)) return block;
  return { ...block, rows: block.rows.map((row) => row.map((cell) => cell.map(change))) };
}
