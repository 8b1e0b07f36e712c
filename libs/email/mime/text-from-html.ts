import { Tokenizer } from 'htmlparser2';
import type { TokenizerCallbacks } from 'htmlparser2';

const named = (names: string, breaks: number) => names.split(' ').map((n) => [n, breaks] as const);
const BREAKS_AROUND = new Map([
  ...named('p h1 h2 h3 h4 h5 h6 blockquote pre table ul ol dl hr figure', 2),
  ...named('div tr li dt dd section article header footer nav main aside address center', 1),
]);
const SLICE = 65_536;
const UNSEEN = new Set(['style', 'script', 'title', 'template']);
const VOID = new Set(['img', 'br', 'hr', 'input', 'meta', 'link', 'col', 'area', 'source', 'wbr']);
const WANTED = new Set(['href', 'alt', 'style', 'hidden', 'data-skip-in-text']);

/** What a reader sees in the HTML, as plain text: paragraphs, lists and each link's address. */
export function textFromHtml(html: string): string {
  const reader = new Reader(html);
  // Tokens, not a tree: the time stays linear and the stack flat however deep the tags nest.
  const tokenizer = new Tokenizer({}, reader);
  tokenizer.write(html);
  tokenizer.end();
  return reader.text;
}

const ignore = () => undefined;

class Reader implements TokenizerCallbacks {
  text = '';
  private owedBreaks = 0;
  private owedSpace = false;
  private owedMarker = '';
  private tag = '';
  private attributes: Record<string, string | undefined> = {};
  private attribute = '';
  /** The element being skipped, and how many of each tag are open inside it. */
  private hidden?: { tag: string; open: Map<string, number> };
  private link?: { href: string; label: string };
  private preDepth = 0;
  /** The next number of each open list, or 0 where it has bullets. */
  private readonly lists: number[] = [];

  oncdata = ignore;
  oncomment = ignore;
  ondeclaration = ignore;
  onprocessinginstruction = ignore;
  onattribend = ignore;

  constructor(private readonly html: string) {}

  ontext(start: number, end: number) {
    if (this.hidden) return;
    // In slices, as one pass over millions of words takes gigabytes.
    for (let at = start; at < end; at += SLICE)
      this.flow(this.html.slice(at, Math.min(at + SLICE, end)));
  }

  ontextentity(codePoint: number) {
    if (!this.hidden) this.flow(String.fromCodePoint(codePoint));
  }

  onopentagname(start: number, end: number) {
    this.tag = this.html.slice(start, end).toLowerCase();
    this.attributes = {};
  }

  onattribname(start: number, end: number) {
    const name = this.html.slice(start, end).toLowerCase();
    this.attribute = WANTED.has(name) ? name : '';
    if (this.attribute) this.attributes[name] = '';
  }

  onattribdata(start: number, end: number) {
    if (this.attribute) this.extendAttribute(this.html.slice(start, end));
  }

  onattribentity(codePoint: number) {
    if (this.attribute) this.extendAttribute(String.fromCodePoint(codePoint));
  }

  onselfclosingtag() {
    this.onopentagend();
    if (!VOID.has(this.tag)) this.close(this.tag);
  }

  onopentagend() {
    const { tag, attributes } = this;
    if (this.hidden?.tag === 'p' && BREAKS_AROUND.has(tag)) this.hidden = undefined;
    if (this.hidden) {
      this.hidden.open.set(tag, (this.hidden.open.get(tag) ?? 0) + 1);
      return;
    }
    if (this.isUnseen()) {
      if (!VOID.has(tag)) this.hidden = { tag, open: new Map() };
      return;
    }
    this.breakAround(tag);
    if (tag === 'br') this.owedBreaks++;
    else if (tag === 'td' || tag === 'th') this.owedSpace = true;
    else if (tag === 'img') this.flow(attributes.alt ? ` ${attributes.alt} ` : '');
    else if (tag === 'pre') this.preDepth++;
    else if (tag === 'ul' || tag === 'ol') this.lists.push(tag === 'ol' ? 1 : 0);
    else if (tag === 'li') this.owedMarker = this.nextMarker();
    else if (tag === 'a') {
      this.endLink();
      this.link = { href: attributes.href?.trim() ?? '', label: '' };
    }
  }

  onclosetag(start: number, end: number) {
    this.close(this.html.slice(start, end).toLowerCase());
  }

  onend() {
    this.endLink();
  }

  private close(tag: string) {
    if (this.hidden) {
      const open = this.hidden.open.get(tag);
      // The end of a parent ends the hidden element too, or one missing tag would hide the rest.
      if (open) {
        this.hidden.open.set(tag, open - 1);
        return;
      }
      this.hidden = undefined;
    }
    if (tag === 'a') this.endLink();
    else if (tag === 'pre' && this.preDepth) this.preDepth--;
    else if (tag === 'ul' || tag === 'ol') this.lists.pop();
    this.breakAround(tag);
  }

  private extendAttribute(text: string) {
    this.attributes[this.attribute] = (this.attributes[this.attribute] ?? '') + text;
  }

  private isUnseen(): boolean {
    const { hidden, style, 'data-skip-in-text': skip } = this.attributes;
    if (UNSEEN.has(this.tag) || hidden !== undefined || skip === 'true') return true;
    return style !== undefined && /display\s*:\s*none/i.test(style);
  }

  private breakAround(tag: string) {
    const nestedList = this.lists.length > 0 && (tag === 'ul' || tag === 'ol');
    this.owedBreaks = Math.max(this.owedBreaks, nestedList ? 1 : (BREAKS_AROUND.get(tag) ?? 0));
  }

  private nextMarker(): string {
    const number = this.lists.at(-1);
    const indent = '  '.repeat(Math.min(Math.max(this.lists.length - 1, 0), 4));
    if (!number) return `${indent}- `;
    this.lists[this.lists.length - 1] = number + 1;
    return `${indent}${number}. `;
  }

  private endLink() {
    if (!this.link) return;
    const { href, label } = this.link;
    this.link = undefined;
    const target = href.replace(/^(?:mailto|tel):/i, '');
    if (!target || target.startsWith('#') || target === label) return;
    this.owedSpace = true;
    this.write(label ? `(${target})` : target);
  }

  private flow(source: string) {
    if (this.preDepth) {
      this.write(source);
      return;
    }
    const words = source.trim();
    if (source && !source.startsWith(words[0] ?? '\0')) this.owedSpace = true;
    this.write(/\s\s|[^\S ]/.test(words) ? words.split(/\s+/).join(' ') : words);
    if (words && !source.endsWith(words)) this.owedSpace = true;
  }

  /** Space is owed until more text comes, so empty layout elements add none. */
  private write(words: string) {
    if (!words) return;
    if (this.text && this.owedBreaks) this.text += this.owedBreaks > 1 ? '\n\n' : '\n';
    else if (this.text && this.owedSpace) this.text += ' ';
    this.text += this.owedMarker + words;
    if (this.link) this.link.label += words;
    this.owedBreaks = 0;
    this.owedSpace = false;
    this.owedMarker = '';
  }
}
