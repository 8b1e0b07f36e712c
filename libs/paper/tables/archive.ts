import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { crc32 } from 'node:zlib';
import { decode, Parser } from 'saxen';
import { fromRandomAccessReaderPromise, RandomAccessReader, type Entry, type ZipFile } from 'yauzl';
import { Refusal } from '#platform/errors';
import { chunksOf } from './chunks.js';
import { UnpackBudget } from './limits.js';
import { unreadable } from './table.js';

const MAX_PARTS = 10_000;
const MAX_TOKEN_LENGTH = 1024 * 1024;

export type Attributes = Record<string, string | undefined>;

/** Element names come without their prefix. Attribute values are still escaped. */
export interface XmlHandlers {
  open(name: string, attributes: () => Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

export const isOn = (attribute?: string) => attribute === '1' || attribute === 'true';

export const damagedWorkbook = () => unreadable('is a damaged workbook: open it and save it again');

/** Closing it leaves the file open, for the file's owner to close. */
class FileReader extends RandomAccessReader {
  constructor(private readonly file: FileHandle) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(chunksOf(this.file, { start, end }), { objectMode: false });
  }
}

/** The parts of an XLSX file. yauzl fails a part that unpacks to more than it declares. */
export class Archive {
  private constructor(
    private readonly zip: ZipFile,
    private readonly parts: Map<string, Entry>,
  ) {}

  static async open(file: FileHandle, fileBytes: number): Promise<Archive> {
    let zip: ZipFile | undefined;
    try {
      zip = await fromRandomAccessReaderPromise(new FileReader(file), fileBytes, {
        autoClose: false,
      });
      if (zip.entryCount > MAX_PARTS) throw damagedWorkbook();
      const parts = new Map<string, Entry>();
      const budget = new UnpackBudget(fileBytes);
      let packedBytes = 0;
      for await (const entry of zip.eachEntry()) {
        parts.set(entry.fileName.toLowerCase(), entry);
        budget.spend(entry.uncompressedSize);
        packedBytes += entry.compressedSize;
      }
      // Parts that overlap would have the same bytes unpacked again and again.
      if (packedBytes > fileBytes) throw damagedWorkbook();
      return new Archive(zip, parts);
    } catch (error) {
      zip?.close();
      throw error instanceof Refusal ? error : damagedWorkbook();
    }
  }

  sizeOf(part: string): number | undefined {
    return this.parts.get(part.toLowerCase())?.uncompressedSize;
  }

  async *text(part: string): AsyncIterable<string> {
    const entry = this.parts.get(part.toLowerCase());
    if (!entry) throw damagedWorkbook();
    const decoder = new StringDecoder();
    let checksum = 0;
    try {
      for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
        checksum = crc32(chunk as Buffer, checksum);
        yield decoder.write(chunk as Buffer);
      }
    } catch {
      throw damagedWorkbook();
    }
    // yauzl does not check this, and one wrong bit can unpack to another name or amount.
    if (checksum !== entry.crc32) throw damagedWorkbook();
  }

  /** Parses a part a chunk at a time, pausing after each for the caller to take what it gathered. */
  async *parseInSteps(part: string, handlers: XmlHandlers): AsyncIterable<void> {
    let sinceLastTag = 0;
    const parser = new Parser()
      .on('openTag', (name, attributes) => {
        sinceLastTag = 0;
        handlers.open(withoutPrefix(name), attributes);
      })
      .on('closeTag', (name) => handlers.close?.(withoutPrefix(name)))
      .on('text', (text) => handlers.text?.(decode(text)))
      .on('cdata', (text) => handlers.text?.(text));
    try {
      for await (const chunk of this.text(part)) {
        if ((sinceLastTag += chunk.length) > MAX_TOKEN_LENGTH) throw damagedWorkbook();
        parser.write(chunk);
        yield;
      }
      parser.end();
    } catch (error) {
      throw error instanceof Refusal ? error : damagedWorkbook();
    }
  }

  async parse(part: string, handlers: XmlHandlers): Promise<void> {
    const steps = this.parseInSteps(part, handlers)[Symbol.asyncIterator]();
    while (!(await steps.next()).done);
  }

  close(): void {
    this.zip.close();
  }
}

const withoutPrefix = (name: string) => name.slice(name.indexOf(':') + 1);
