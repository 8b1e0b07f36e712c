import { counted } from '#platform/text';
import { damagedWorkbook, type Archive } from './archive.js';
import { MAX_ROW_LENGTH, MAX_SHARED_TEXT_BYTES, megabytes, overLimit } from './limits.js';

/** Gathers a cell's or a shared string's text from its runs. */
export class CellText {
  private gathered = '';
  private inText = false;
  /** Japanese text carries its pronunciation, which is not shown. */
  private inPronunciation = false;

  open(element: string): void {
    if (element === 'rPh') this.inPronunciation = true;
    // Some programs write an inline string's text as a value too.
    if (element === 'is') this.gathered = '';
    this.inText = (element === 't' || element === 'v') && !this.inPronunciation;
  }

  close(element: string): void {
    if (element === 'rPh') this.inPronunciation = false;
    this.inText = false;
  }

  add(text: string): void {
    if (this.inText && (this.gathered += text).length > MAX_ROW_LENGTH) {
      throw overLimit(counted(MAX_ROW_LENGTH, 'characters in a row'));
    }
  }

  take(): string {
    const text = this.gathered;
    this.gathered = '';
    if (!text.includes('_x')) return text;
    return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) =>
      String.fromCharCode(parseInt(code, 16)),
    );
  }
}

/**
 * A workbook's shared strings, which cells refer to by number. They are packed into one buffer,
 * because JavaScript strings would take several times the memory.
 */
export class SharedTexts {
  private readonly bytes: Buffer;
  private readonly offsets: Uint32Array;
  private count = 0;

  /** Sized for the worst case, which is cheap: only the pages that get written take up memory. */
  private constructor(xmlBytes: number) {
    this.bytes = Buffer.allocUnsafeSlow(xmlBytes);
    this.offsets = new Uint32Array(Math.ceil(xmlBytes / '<si/>'.length) + 1);
  }

  static async read(archive: Archive, part?: string): Promise<SharedTexts> {
    const xmlBytes = (part && archive.sizeOf(part)) || 0;
    if (xmlBytes > MAX_SHARED_TEXT_BYTES) {
      throw overLimit(`${megabytes(MAX_SHARED_TEXT_BYTES)} of distinct text in a workbook`);
    }
    const texts = new SharedTexts(xmlBytes);
    if (!part || xmlBytes === 0) return texts;

    const text = new CellText();
    await archive.parse(part, {
      open: (element) => text.open(element),
      text: (piece) => text.add(piece),
      close(element) {
        text.close(element);
        if (element === 'si') texts.append(text.take());
      },
    });
    return texts;
  }

  at(index: number): string {
    if (!(Number.isInteger(index) && index >= 0 && index < this.count)) throw damagedWorkbook();
    return this.bytes.toString('utf8', this.offsets[index], this.offsets[index + 1]);
  }

  private append(text: string): void {
    const start = this.offsets[this.count] ?? 0;
    this.offsets[++this.count] = start + this.bytes.write(text, start);
  }
}
