import { invalid } from '#platform/errors';
import { skipJsonString } from '#platform/text';
import { GatheredBytes } from '#platform/units';
import { isRecord } from '#platform/validation';
import { attachmentRefusal, attachmentsTooLarge } from './attachments.js';
import { isCalendar } from './calendar-text.js';
import { Base64Decoder, ByteArrayDecoder, type ContentDecoder } from './content-decoders.js';
import { MAX_ATTACHMENTS, MAX_EMAIL_BYTES } from './limits.js';

const [QUOTE, BACKSLASH, COLON, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\:,[]{}');
/** The deepest path that can hold content is `attachments[0].content.data`. */
const MAX_DEPTH = 4;
/** Room for any name in that path with every letter written as a `\u` escape. */
const MAX_NAME_LENGTH = 80;
/** How much of a string it takes to tell a calendar from base64. */
const START_BYTES = 128;

const opensCalendar = (chunk: Buffer, at: number) =>
  chunk[at] === QUOTE && isCalendar(chunk.toString('utf8', at + 1, at + START_BYTES));

const isCutShort = (chunk: Buffer, at: number) =>
  chunk[at] === QUOTE && at + START_BYTES > chunk.length && !chunk.includes('"', at + 1);

/**
 * Decodes each attachment's content as a request arrives, and leaves `[n]` in its place in the JSON.
 * Parsed as JSON, 40 MB costs several times that as base64, and gigabytes as an array of numbers.
 * It tracks its position in the JSON but does not validate it: JSON.parse does that for the rest.
 * A calendar given as text stays in the JSON.
 */
export class AttachmentSieve {
  /** Bytes of content decoded so far. */
  size = 0;
  private readonly files: Buffer[] = [];
  private file?: { decoder: ContentDecoder; pieces: GatheredBytes };
  /** The name or index at each level. */
  private readonly path: (string | number)[] = [];
  private depth = 0;
  private expectsValue = false;
  private inString = false;
  private escaped = false;
  private lastString = '';
  /** The start of a content string, kept back because its chunk ended too soon to tell its kind. */
  private undecided?: Buffer;

  /** Gives the JSON that is left of this chunk, or throws a refusal. */
  sift(received: Buffer): Buffer {
    const chunk = this.undecided ? Buffer.concat([this.undecided, received]) : received;
    this.undecided = undefined;
    const left: Buffer[] = [];
    for (let at = 0; at < chunk.length;) {
      if (this.file) {
        at = this.decode(this.file, chunk, at);
        continue;
      }
      const opener = this.findContent(chunk, at);
      left.push(chunk.subarray(at, opener));
      if (isCutShort(chunk, opener)) {
        this.undecided = chunk.subarray(opener);
        break;
      }
      if (opener < chunk.length) left.push(this.startFile(chunk[opener]));
      at = opener + 1;
    }
    return Buffer.concat(left);
  }

  /** Puts the contents, as buffers, into the parsed JSON. */
  restore(body: unknown): void {
    if (!isRecord(body) || !Array.isArray(body.attachments)) return;
    for (const attachment of body.attachments.filter(isRecord)) {
      const { content } = attachment;
      const mark = isRecord(content) && content.type === 'Buffer' ? content.data : content;
      if (Array.isArray(mark)) attachment.content = this.files[mark[0] as number];
    }
    this.files.length = 0;
  }

  /** The position of the next content's opening quote or bracket, or else the chunk's length. */
  private findContent(chunk: Buffer, from: number): number {
    for (let at = from; at < chunk.length; at++) {
      const code = chunk[at] ?? 0;
      if (this.inString && this.lastString.length >= MAX_NAME_LENGTH)
        at = this.skipString(chunk, at);
      else if (this.inString) this.readString(code);
      else if (
        (code === QUOTE || code === OPEN_ARRAY) &&
        this.isAtContent(code) &&
        !opensCalendar(chunk, at)
      )
        return at;
      else this.readStructure(code);
    }
    return chunk.length;
  }

  /** For a string too long to be a name. Gives the position of its closing quote, if this chunk has it. */
  private skipString(chunk: Buffer, from: number): number {
    const at = skipJsonString(chunk, this.escaped ? from + 1 : from);
    this.inString = at >= chunk.length;
    this.escaped = at > chunk.length;
    return at;
  }

  private readString(code: number): void {
    if (code === QUOTE && !this.escaped) this.inString = false;
    else this.lastString += String.fromCharCode(code);
    this.escaped = code === BACKSLASH && !this.escaped;
  }

  private readStructure(code: number): void {
    const step = this.path[this.depth - 1];
    if (code === QUOTE) {
      this.inString = true;
      this.lastString = '';
    } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (this.depth < MAX_DEPTH) this.path[this.depth] = code === OPEN_ARRAY ? 0 : '';
      this.depth++;
      this.expectsValue = false;
    } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
      this.depth = Math.max(this.depth - 1, 0);
    } else if (code === COMMA) {
      if (typeof step === 'number') this.path[this.depth - 1] = step + 1;
      this.expectsValue = false;
    } else if (code === COLON && typeof step === 'string') {
      this.path[this.depth - 1] = this.lastString.replace(/\\u(\w{4})/g, (_, hex: string) =>
        String.fromCharCode(Number.parseInt(hex, 16)),
      );
      this.expectsValue = true;
    }
  }

  private isAtContent(opener: number): boolean {
    const [list, index, field, inner] = this.path;
    if (!this.expectsValue || list !== 'attachments' || typeof index !== 'number') return false;
    const isData = this.depth === MAX_DEPTH && inner === 'data' && opener === OPEN_ARRAY;
    return field === 'content' && (this.depth === MAX_DEPTH - 1 || isData);
  }

  private startFile(opener: number | undefined): Buffer {
    if (this.files.length >= MAX_ATTACHMENTS) {
      throw invalid('attachments', `attachments must be an array of at most ${MAX_ATTACHMENTS}`);
    }
    const decoder = opener === QUOTE ? new Base64Decoder() : new ByteArrayDecoder();
    this.file = { decoder, pieces: new GatheredBytes() };
    return Buffer.from(`[${this.files.length}]`);
  }

  private decode({ decoder, pieces }: NonNullable<typeof this.file>, chunk: Buffer, from: number) {
    const closer = chunk.indexOf(decoder.closer, from);
    const end = closer < 0 ? chunk.length : closer;
    const bytes = decoder.decode(chunk.subarray(from, end), closer >= 0);
    if (!bytes) throw attachmentRefusal(`attachments[${this.path[1]}].content`, decoder.fault);
    this.size += bytes.length;
    if (this.size > MAX_EMAIL_BYTES) throw attachmentsTooLarge();
    if (bytes.length > 0) pieces.push(bytes);
    if (closer >= 0) {
      this.files.push(pieces.take());
      this.file = undefined;
    }
    return end + 1;
  }
}
