import { messageOf } from '#platform/errors';
import type { Rendered } from './letter.js';

/** Past this many, the template is the likelier cause, and each search can cost minutes. */
const MAX_CULPRITS = 5;

export function allFailed(letters: { id: string }[], error: unknown): Rendered {
  const reason = `It could not be rendered: ${messageOf(error)}`;
  return {
    pdf: null,
    pageCount: 0,
    letters: [],
    faults: letters.map(({ id }) => ({ id, reason })),
  };
}

/**
 * Sets the letters, halving any group that breaks the press until the one at fault can fail alone.
 * `assertSound` rejects if the press breaks on anything, in which case no letter is to blame.
 */
export async function isolatingFaults<Letter extends { id: string }, Part>(
  letters: Letter[],
  set: (some: Letter[]) => Promise<Part>,
  assertSound: () => Promise<unknown>,
): Promise<(Part | Rendered)[]> {
  let culprits = 0;

  async function attempt(some: Letter[], again = false): Promise<(Part | Rendered)[]> {
    try {
      return [await set(some)];
    } catch (error) {
      await assertSound();
      if (culprits >= MAX_CULPRITS) return [allFailed(some, error)];
      if (some.length > 1) {
        const half = Math.ceil(some.length / 2);
        return [...(await attempt(some.slice(0, half))), ...(await attempt(some.slice(half)))];
      }
      // A press can also be killed from outside.
      if (!again) return attempt(some, true);
      culprits++;
      return [allFailed(some, error)];
    }
  }
  return attempt(letters);
}
