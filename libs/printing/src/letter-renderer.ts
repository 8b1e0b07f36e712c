import { Injectable } from '@nestjs/common';
import { jobLetterOf, senderOf } from './job-of.js';
import { LetterAssets } from './letter-assets.js';
import { LetterPresses, PRESS_COUNT } from './letter-presses.js';
import type { Layout, LetterDesign, LetterToRender, Rendered, RenderOptions } from './letter.js';
import type { Job } from './press/job.js';

const PAGES_PER_CALL = 500;

/** A letter that cannot print comes back as a fault. A rejection means that the renderer broke. */
@Injectable()
export class LetterRenderer {
  /** How many calls can run at once. */
  readonly threads = PRESS_COUNT;

  constructor(
    private readonly presses: LetterPresses,
    private readonly assets: LetterAssets,
  ) {}

  /** How many letters to give one call. Memory follows pages, which are guessed from the body. */
  lettersPerCall({ body }: LetterDesign): number {
    if (/\{%-?\s*for\b/.test(body)) return PAGES_PER_CALL / 10;
    const lines = body.match(/.{1,95}|\n(?=\r?\n)/g)?.length ?? 0;
    const breaks = body.match(/\{%-?\s*pagebreak/g)?.length ?? 0;
    return Math.ceil(PAGES_PER_CALL / (breaks + Math.ceil((lines + 1) / 42)));
  }

  async render(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions = {},
  ): Promise<Rendered> {
    return this.presses.run(design.accountId, 'render', await this.jobOf(design, letters, options));
  }

  /** The same pages and faults as `render`, without the cost of making the PDF. */
  async measure(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions = {},
  ): Promise<Layout> {
    return this.presses.run(
      design.accountId,
      'measure',
      await this.jobOf(design, letters, options),
    );
  }

  private async jobOf(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions,
  ): Promise<Job> {
    const { accountId, body, paper, duplex, letterheadId, imageIds } = design;
    return {
      body,
      paper,
      duplex,
      sender: senderOf(design),
      printAddresses: options.addresses !== 'blank',
      letterhead: letterheadId ? await this.assets.load(accountId, letterheadId) : null,
      images: await Promise.all(imageIds.map((id) => this.assets.load(accountId, id))),
      letters: letters.map((letter) => jobLetterOf(design, letter)),
    };
  }
}
