import { isPdf } from '../artwork.js';
import type { Assembly } from '../documents/page-plan.js';
import { sheetOf, type Sheet } from '../documents/sheet-size.js';
import type { Format, Paper } from '../formats.js';
import type { Layout, Rendered } from '../letter.js';
import { Compositor } from './compositor.js';
import { FontLibrary } from './font-library.js';
import { GEOMETRY } from './geometry.js';
import {
  inspectBody,
  inspectFront,
  inspectImage,
  inspectLetterhead,
  inspectTogether,
} from './inspect.js';
import { DEFAULT_CONVENTIONS, type Asset, type Job } from './job.js';
import { Typst } from './typst.js';

const PLAIN_JOB: Job = {
  body: 'A',
  wording: { conventions: DEFAULT_CONVENTIONS, now: 0 },
  paper: 'us-letter',
  duplex: false,
  sender: null,
  printAddresses: false,
  letterhead: null,
  images: [],
  letters: [{ id: 'plain', fields: {}, address: [], abroad: false }],
};

/** Makes letters. Every method blocks its thread, so the apps reach it through `Presses`. */
export class Press {
  private readonly fonts: FontLibrary;
  private readonly typst: Typst;
  private readonly compositor: Compositor;

  constructor(fontDir?: string) {
    this.fonts = new FontLibrary(fontDir);
    this.typst = new Typst(this.fonts.files);
    this.compositor = new Compositor(this.fonts, this.typst);
  }

  /** It stops early if the letters are heavy. Those that it did not reach are not in the result. */
  render(job: Job): Rendered {
    const { document, ...layout } = this.compositor.layOut(job, true);
    return { ...layout, pdf: document && this.typst.pdfOf(document) };
  }

  measure(job: Job): Layout {
    const { letters, faults, pageCount } = this.compositor.layOut(job, false);
    return { letters, faults, pageCount };
  }

  check(job: Job): Layout {
    return this.compositor.check(job);
  }

  bind({ paper, files }: { paper: Paper; files: { pdf: Buffer; pageCount: number }[] }): Buffer {
    const pageCounts = files.map(({ pageCount }) => pageCount);
    const data = Buffer.from(JSON.stringify({ ...GEOMETRY[paper], pageCounts }));
    const named = Object.fromEntries(files.map(({ pdf }, at) => [`${at}.pdf`, pdf]));
    return this.typst.pdfOf(this.typst.compile('bind.typ', { ...named, 'job.json': data }));
  }

  // The libraries for ready-made PDFs take half a second to load, so other letters do not wait for them.
  async inspectDocument({ bytes, sheet }: { bytes: Buffer; sheet: Sheet }) {
    return (await import('./pdf/read-document.js')).readDocument(bytes, sheet);
  }

  async inspectArtwork({ bytes, sheet }: { bytes: Buffer; sheet: Sheet }) {
    return (await import('./pdf/read-document.js')).readArtwork(bytes, sheet);
  }

  async assemble(assembly: Assembly): Promise<Buffer> {
    return (await import('./pdf/assemble.js')).assemble(assembly);
  }

  async markTrim({ pdf, paper }: { pdf: Buffer; paper: Paper }): Promise<Buffer> {
    return (await import('./pdf/postcard.js')).markTrim(pdf, paper);
  }

  async bindCopy(files: Buffer[]): Promise<Buffer> {
    return (await import('./pdf/bind-copy.js')).bindCopy(files);
  }

  /** Throws unless a plain letter prints, so that a broken installation is not blamed on a letter. */
  assertSound(): void {
    const { pdf, faults } = this.render(PLAIN_JOB);
    if (!pdf) throw new Error(`The renderer cannot print a plain letter: ${faults[0]?.reason}`);
  }

  /** Loads and runs what a first letter or PDF would otherwise wait for. */
  async warmUp(): Promise<void> {
    const { pdf } = this.render(PLAIN_JOB);
    if (pdf) await this.inspectDocument({ bytes: pdf, sheet: sheetOf(PLAIN_JOB.paper) });
    await import('./pdf/assemble.js');
  }

  fontChoices(): string[] {
    return this.fonts.choices(this.typst);
  }

  inspectBody({ body, font }: Pick<Job, 'body' | 'font'>) {
    return inspectBody(body, this.fonts.preferring(font));
  }

  inspectSender({ sender, ...format }: Format & Pick<Job, 'sender'>): void {
    this.compositor.sendersOf(sender, format);
  }

  inspectLetterhead(bytes: Buffer) {
    return inspectLetterhead(bytes, this.typst);
  }

  inspectImage(bytes: Buffer) {
    return inspectImage(bytes, this.typst);
  }

  /** Gives the file as it is to be stored. */
  async inspectFront({ file, paper }: { file: Buffer; paper: Paper }) {
    const bytes = isPdf(file)
      ? await (await import('./pdf/postcard.js')).readFront(file, paper)
      : file;
    return { ...inspectFront(bytes, this.typst), bytes };
  }

  /** Files that each print alone may still be too much for one letter. */
  inspectTogether(assets: Asset[]): void {
    inspectTogether(assets, this.typst);
  }

  tidy(): void {
    this.typst.forget();
  }
}
