import { Injectable } from '@nestjs/common';
import { jobLettersOf, senderOf } from './job-of.js';
import { LetterAssets } from './letter-assets.js';
import { LetterPresses, PRESS_COUNT } from './letter-presses.js';
import type { Layout, LetterDesign, LetterToRender, Rendered, RenderOptions } from './letter.js';
import { joinLayouts, likelyPages, PAGES_PER_JOB, portionsOf } from './portions.js';
import type { Job } from './press/job.js';

/** A letter that cannot print comes back as a fault. A rejection means that the renderer broke. */
@Injectable()
export class LetterRenderer {
  /** How many calls can run at once. */
  readonly threads = PRESS_COUNT;

  constructor(
    private readonly presses: LetterPresses,
    private readonly assets: LetterAssets,
  ) {}

  /** The best number of letters for one call. More are set in parts and bound, which is slower. */
  lettersPerCall({ body }: LetterDesign): number {
    return Math.max(1, Math.floor(PAGES_PER_JOB / likelyPages(body)));
  }

  async render(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions = {},
  ): Promise<Rendered> {
    const { accountId, paper } = design;
    const parts: Rendered[] = [];
    for (const job of await this.jobsOf(design, letters, options)) {
      parts.push(await this.presses.run(accountId, 'render', job));
    }
    const files = parts.flatMap(({ pdf, pageCount }) => (pdf ? [{ pdf, pageCount }] : []));
    const pdf =
      files.length > 1
        ? await this.presses.run(accountId, 'bind', { paper, files })
        : files[0]?.pdf;
    return { ...joinLayouts(parts), pdf: pdf ?? null };
  }

  /** The same pages and faults as `render`, without the cost of making the PDF. */
  async measure(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions = {},
  ): Promise<Layout> {
    const parts: Layout[] = [];
    for (const job of await this.jobsOf(design, letters, options)) {
      parts.push(await this.presses.run(design.accountId, 'measure', job));
    }
    return joinLayouts(parts);
  }

  private async jobsOf(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions,
  ): Promise<Job[]> {
    const { accountId, body, paper, duplex, letterheadId, imageIds } = design;
    const shared = {
      body,
      paper,
      duplex,
      sender: senderOf(design),
      printAddresses: options.addresses !== 'blank',
      letterhead: letterheadId ? await this.assets.load(accountId, letterheadId) : null,
      images: await Promise.all(imageIds.map((id) => this.assets.load(accountId, id))),
    };
    return portionsOf(body, jobLettersOf(design, letters)).map((portion) => ({
      ...shared,
      letters: portion,
    }));
  }
}
