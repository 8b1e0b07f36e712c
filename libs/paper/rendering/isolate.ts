import { messageOf } from '#platform/errors';
import type { Layout, Rendered } from './letter.js';

export const allFailed = (letters: { id: string }[], reason: string): Rendered => ({
  pdf: null,
  pageCount: 0,
  letters: [],
  faults: letters.map(({ id }) => ({ id, reason })),
});

/**
 * Sets the letters in order, in as many parts as it takes: `set` may stop after the first few. A group
 * that breaks the press is halved until the letter at fault fails alone, however many there are.
 * `assertSound` rejects if the press breaks on anything, in which case no letter is to blame.
 */
export async function* isolatingFaults<Letter extends { id: string }, Part extends Layout>(
  letters: Letter[],
  set: (some: Letter[]) => Promise<Part>,
  assertSound: () => Promise<unknown>,
): AsyncGenerator<Part | Rendered> {
  let start = 0;
  /** The end of the last group that broke the press. */
  let suspectsEnd = 0;
  /** It starts again from one after each culprit, so a run of them costs no search. */
  let stride = letters.length;
  let brokeAlone = false;

  while (start < letters.length) {
    const size = start < suspectsEnd ? Math.ceil((suspectsEnd - start) / 2) : stride;
    const some = letters.slice(start, start + size);
    let part: Part | Rendered;
    try {
      part = await set(some);
      stride = Math.min(2 * stride, letters.length);
    } catch (error) {
      await assertSound();
      suspectsEnd = start + some.length;
      // A press can also be killed from outside, so a letter gets a second try by itself.
      const isCulprit: boolean = brokeAlone;
      brokeAlone = some.length === 1;
      if (!isCulprit) continue;
      part = allFailed(some, `It could not be rendered: ${messageOf(error)}`);
      stride = 1;
    }
    brokeAlone = false;
    start += part.letters.length + part.faults.length;
    yield part;
  }
}
