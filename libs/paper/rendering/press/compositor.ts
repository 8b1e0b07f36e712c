import type { NodeTypstDocument } from '@myriaddreamin/typst-ts-node-compiler';
import { isPostcard, type Format } from '../formats.js';
import type { Layout, LetterFault } from '../letter.js';
import { fitAddress, type AddressBlock } from './address-block.js';
import { Body, MAX_PAGES, TOO_LONG } from './body.js';
import { MAX_JOB_WEIGHT } from './budget.js';
import type { FontLibrary } from './font-library.js';
import { geometryOf } from './geometry.js';
import { Unprintable, type Job } from './job.js';
import { pictureOf, qrCodeOf } from './qr.js';
import type { Typst } from './typst.js';

const RECIPIENT_SIZES = [10, 9.5, 9, 8.5, 8];
const SENDER_SIZES = { block: [9, 8.5, 8, 7.5, 7], line: [7.5, 7, 6.5, 6] };
const MESSAGE_TOO_LONG = 'The message does not fit on the postcard';

interface Composed {
  id: string;
  abroad: boolean;
  blocks: number[];
  address: AddressBlock | null;
  hasCode: boolean;
  /** Where its pixels start in the file of codes, and how many make a side. */
  qr: [number, number] | null;
}

/** A reason can quote any amount of the body, and a preview lists thousands. Its end gives the line. */
const shortened = (reason: string) =>
  reason.length <= 480 ? reason : `${reason.slice(0, 240)}…${reason.slice(-240)}`.toWellFormed();

const placeOn = ({ paper }: Format) =>
  isPostcard(paper) ? 'on the postcard' : 'in the envelope window';

/** Sets a job's letters on pages, and says which cannot print. */
export class Compositor {
  constructor(
    private readonly fonts: FontLibrary,
    private readonly typst: Typst,
  ) {}

  /** The faults that show without setting any page. Each letter counts as one page. */
  check(job: Job): Layout {
    const reasons = new Map<string, string>();
    const { composed } = this.compose(job, false, reasons);
    return {
      letters: composed.map(({ id }, at) => ({ id, firstPage: at + 1, pageCount: 1 })),
      faults: [...reasons].map(([id, reason]) => ({ id, reason })),
      pageCount: composed.length,
    };
  }

  layOut(job: Job, drawing: boolean): Layout & { document: NodeTypstDocument | null } {
    const reasons = new Map<string, string>();
    const { composed, shared, files } = this.compose(job, drawing, reasons);
    const isCard = isPostcard(job.paper);
    const program = isCard ? 'postcard.typ' : job.body ? 'letter.typ' : 'addresses.typ';
    const typeset = (letters: Composed[], flowing: boolean) => {
      const data = Buffer.from(JSON.stringify({ ...shared, flowing, letters }));
      return this.typst.compile(program, { ...files, 'job.json': data });
    };
    // What is counted of a postcard is its back, and its front comes on top of that.
    const fronts = isCard && !job.side ? 1 : 0;
    const sheetsOf = (pages: number) =>
      job.duplex && !isCard ? pages + (pages % 2) : pages + fronts;
    const [maxPages, tooLong] = isCard ? [1, MESSAGE_TOO_LONG] : [MAX_PAGES, TOO_LONG];

    // Asking Typst where each letter ends makes it lay the file out twice. Most letters are one
    // page long, which the file's page count alone can prove.
    const countPages = (letters: Composed[]) => {
      if (letters.length === 0) return { document: null, counts: [] };
      if (typeset(letters.slice(0, 1), false).numOfPages === sheetsOf(1)) {
        const document = typeset(letters, false);
        if (document.numOfPages === letters.length * sheetsOf(1)) {
          return { document, counts: letters.map(() => 1) };
        }
      }
      const document = typeset(letters, true);
      return { document, counts: this.typst.answerOf(document) as number[] };
    };

    let kept = composed;
    let { document, counts } = countPages(kept);
    if (counts.some((pages) => pages > maxPages)) {
      kept = composed.filter(({ id }, at) => {
        if ((counts[at] ?? 0) <= maxPages) return true;
        reasons.set(id, tooLong);
        return false;
      });
      ({ document, counts } = countPages(kept));
    }

    let pageCount = 0;
    const letters = kept.map(({ id }, at) => {
      const pages = counts[at] ?? 0;
      const letter = { id, firstPage: pageCount + 1, pageCount: pages + fronts };
      pageCount += sheetsOf(pages);
      return letter;
    });
    // One wrong count would put every later letter into someone else's envelope.
    if (pageCount !== (document?.numOfPages ?? 0)) throw new Error('The pages do not add up');
    const faults = job.letters.flatMap(({ id }): LetterFault[] => {
      const reason = reasons.get(id);
      return reason ? [{ id, reason }] : [];
    });
    return { letters, faults, pageCount, document };
  }

  private compose(job: Job, drawing: boolean, reasons: Map<string, string>) {
    const geometry = geometryOf(job);
    const window = {
      what: 'the address',
      where: placeOn(job),
      area: geometry.recipient,
      sizes: RECIPIENT_SIZES,
    };
    const [addressFonts, fonts] = [this.fonts.standard, this.fonts.preferring(job.font)];
    const body = new Body(job.body, job.wording, geometry, job.images, fonts);
    const composed: Composed[] = [];
    const codes: Buffer[] = [];
    let codeBytes = 0;
    let senders: ReturnType<Compositor['sendersOf']> | undefined;

    for (const letter of job.letters) {
      if (body.weight > MAX_JOB_WEIGHT) break;
      try {
        senders ??= this.sendersOf(job.printAddresses ? job.sender : null, job);
        const address = job.printAddresses
          ? fitAddress(letter.address, window, addressFonts)
          : null;
        const blocks = job.body ? body.blocksFor(letter) : [];
        const code = letter.qrUrl ? qrCodeOf(letter.qrUrl) : null;
        // A page count needs neither the address nor the code's pixels.
        let qr: Composed['qr'] = null;
        if (code && drawing) {
          const { pixels, side } = pictureOf(code);
          qr = [codeBytes, side];
          codes.push(pixels);
          codeBytes += pixels.length;
        }
        composed.push({
          id: letter.id,
          abroad: letter.abroad,
          blocks,
          address: drawing ? address : null,
          hasCode: code !== null,
          qr,
        });
      } catch (error) {
        if (!(error instanceof Unprintable)) throw error;
        reasons.set(letter.id, shortened(error.message));
      }
    }

    const files: Record<string, Buffer> = { codes: Buffer.concat(codes) };
    for (const { id, bytes } of job.images) files[id] = bytes;
    if (job.letterhead) files['letterhead.pdf'] = job.letterhead.bytes;
    const front = drawing ? job.front : null;
    if (front) files.front = front.bytes;
    const shared = {
      geometry,
      fonts: fonts.names,
      addressFonts: addressFonts.names,
      front: front ? { isUpright: front.height > front.width } : null,
      side: job.side ?? null,
      drawing,
      duplex: job.duplex,
      letterheadPages: job.letterhead?.pageCount ?? 0,
      blocks: body.blocks,
      senders,
    };
    return { composed, shared, files };
  }

  sendersOf(sender: Job['sender'], format: Format) {
    const { sender: area, senderStyle: style } = geometryOf(format);
    const fitting = {
      what: 'the return address',
      where: placeOn(format),
      area,
      sizes: SENDER_SIZES[style],
    };
    const fit = (lines: string[]) => ({
      ...fitAddress(style === 'line' ? [lines.join(' · ')] : lines, fitting, this.fonts.standard),
      lines,
    });
    return sender && { home: fit(sender.home), abroad: fit(sender.abroad) };
  }
}
