import { Injectable } from '@nestjs/common';
import { allFailed, isolatingFaults } from './isolate.js';
import { jobLettersOf, senderOf } from './job-of.js';
import { LetterAssets } from './letter-assets.js';
import { LetterPresses, PRESS_COUNT } from './letter-presses.js';
import type { Layout, LetterDesign, LetterToRender, Rendered, RenderOptions } from './letter.js';
import { joinLayouts, likelyPages, PAGES_PER_JOB, portionsOf } from './portions.js';
import type { Job, JobLetter } from './press/job.js';

/**
 * A letter that cannot print comes back as a fault, even one that crashes a press. A rejection means
 * that nothing can be rendered just now.
 */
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
    const parts = await this.set('render', design, letters, options);
    const layout = joinLayouts(parts);
    const files = parts.flatMap(({ pdf, pageCount }) => (pdf ? [{ pdf, pageCount }] : []));
    if (files.length < 2) return { ...layout, pdf: files[0]?.pdf ?? null };
    try {
      return { ...layout, pdf: await this.presses.run(accountId, 'bind', { paper, files }) };
    } catch (error) {
      await this.assertSound(accountId);
      const unbound = allFailed(layout.letters, error);
      return { ...unbound, faults: [...layout.faults, ...unbound.faults] };
    }
  }

  /** The same pages and faults as `render`, without the cost of making the PDF. */
  async measure(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions = {},
  ): Promise<Layout> {
    return joinLayouts(await this.set('measure', design, letters, options));
  }

  private async set<Task extends 'render' | 'measure'>(
    task: Task,
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions,
  ) {
    const { accountId } = design;
    const parts = [];
    for (const job of await this.jobsOf(design, letters, options)) {
      const run = (some: JobLetter[]) =>
        this.presses.run(accountId, task, { ...job, letters: some });
      parts.push(...(await isolatingFaults(job.letters, run, () => this.assertSound(accountId))));
    }
    return parts;
  }

  private assertSound(accountId: string) {
    return this.presses.run(accountId, 'inspectBody', 'A');
  }

  private async jobsOf(
    design: LetterDesign,
    letters: LetterToRender[],
    options: RenderOptions,
  ): Promise<Job[]> {
    const { accountId, body, paper, duplex, letterheadId, imageIds, locale, timeZone } = design;
    const conventions = locale && timeZone ? { locale, timeZone } : null;
    const shared = {
      body,
      wording: { conventions, now: options.now?.getTime() ?? Date.now() },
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
