import { randomUUID } from 'node:crypto';
import { runInTurn } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { MB } from '#platform/units';
import { assertStorable, isRecord } from '#platform/validation';

/** What is parsed in one step: four times what the largest batch of emails holds. */
export const MAX_VALUES = 250_000;
/** With a long list. Each object or array costs far more parsed than its two bytes on the wire. */
const MAX_LISTED_VALUES = 5_000_000;
const MAX_CONTAINERS = 1_500_000;
const PIECE_VALUES = 10_000;
const SCANNED_AT_ONCE = MB;

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,[]{}');
const [OPEN, CLOSE] = [Buffer.from('['), Buffer.from(']')];
const utf8 = new TextDecoder('utf-8', { fatal: true });

const tooMany = (what: string) =>
  new Refusal(413, 'payload_too_large', `The request body holds too many ${what}`);

/**
 * Counts a body's values before any is made, and finds where its long lists can be cut. A list is an
 * array in the top object. It does not validate the JSON: JSON.parse does that.
 */
class Outline {
  /** For each long list: where its bracket is, and then each comma that ends a piece. */
  readonly lists: number[][] = [];
  private list?: number[];
  private isObject = false;
  private depth = 0;
  private inString = false;
  private at = 0;
  private containers = 0;
  /** Values that are in pieces already cut off, in the piece that is being read, and in neither. */
  private listed = 0;
  private inPiece = 0;
  private outside = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly hasLongList: boolean,
  ) {}

  /** Reads on a little. True while there is more. */
  scan(): boolean {
    const { bytes } = this;
    const end = Math.min(this.at + SCANNED_AT_ONCE, bytes.length);
    let { at, inString } = this;
    for (; at < end; at++) {
      const code = bytes[at];
      if (code === QUOTE) inString = !inString;
      else if (!inString) this.readStructure(code, at);
      else if (code === BACKSLASH) at++;
    }
    Object.assign(this, { at, inString });
    return at < bytes.length;
  }

  private readStructure(code: number | undefined, at: number): void {
    if (code === COMMA) {
      this.countValue();
      if (this.list && this.depth === 2 && this.inPiece >= PIECE_VALUES) this.cut(this.list, at);
    } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      this.countValue();
      if (++this.containers > MAX_CONTAINERS) throw tooMany('objects or arrays');
      if (++this.depth === 1) this.isObject = code === OPEN_OBJECT;
      const isList = this.isObject && this.depth === 2 && code === OPEN_ARRAY;
      if (isList && this.hasLongList) this.list = [at];
    } else if ((code === CLOSE_ARRAY || code === CLOSE_OBJECT) && --this.depth === 1) {
      this.outside += this.inPiece;
      this.inPiece = 0;
      this.list = undefined;
    }
  }

  private countValue(): void {
    if (this.list) this.inPiece++;
    else this.outside++;
    if (this.outside + this.inPiece > MAX_VALUES)
      throw tooMany(`values: over ${MAX_VALUES.toLocaleString('en')}`);
  }

  private cut(list: number[], at: number): void {
    if (list.push(at) === 2) this.lists.push(list);
    this.listed += this.inPiece;
    this.inPiece = 0;
    if (this.listed > MAX_LISTED_VALUES)
      throw tooMany(`values: over ${MAX_LISTED_VALUES.toLocaleString('en')}`);
  }
}

/** A body too short to hold more than `MAX_VALUES`. */
export function parseAtOnce(bytes: Buffer): unknown {
  const body = parse(bytes);
  assertStorable(body);
  return body;
}

const parse = (bytes: Buffer): unknown => JSON.parse(utf8.decode(bytes));

/** Gives what `parseAtOnce` would, in steps short enough for other lanes to be served between them. */
export async function parseInPieces(bytes: Buffer, lane: string, hasLongList: boolean) {
  const outline = new Outline(bytes, hasLongList);
  while (await runInTurn(lane, () => outline.scan()));
  if (outline.lists.length === 0) return runInTurn(lane, () => parseAtOnce(bytes));

  // Each list's pieces are left out, and a mark that no client can guess stands in for them.
  const cutsByMark = new Map<unknown, number[]>();
  const rest: Buffer[] = [];
  let from = 0;
  for (const cuts of outline.lists) {
    const mark = randomUUID();
    cutsByMark.set(mark, cuts);
    rest.push(bytes.subarray(from, cuts[0]), Buffer.from(`["${mark}"`));
    from = cuts.at(-1) ?? from;
  }
  const body = await runInTurn(lane, () => parse(Buffer.concat([...rest, bytes.subarray(from)])));
  if (!isRecord(body)) throw new SyntaxError('It is not one object');

  const unchecked = { ...body };
  for (const [name, value] of Object.entries(body)) {
    const cuts = Array.isArray(value) && cutsByMark.get(value[0]);
    if (!cuts) continue;
    cutsByMark.delete(value[0]);
    const tail = value.splice(0).slice(1) as unknown[];
    const append = (items: unknown[]) => {
      for (const item of items) assertStorable(item, [name, value.push(item) - 1]);
    };
    for (const [index, end] of cuts.slice(1).entries()) {
      const piece = bytes.subarray((cuts[index] ?? 0) + 1, end);
      await runInTurn(lane, () => append(parse(Buffer.concat([OPEN, piece, CLOSE])) as unknown[]));
    }
    append(tail);
    unchecked[name] = null;
  }
  if (cutsByMark.size > 0) throw new SyntaxError('The field of a long list is given twice');
  await runInTurn(lane, () => assertStorable(unchecked));
  return body;
}
