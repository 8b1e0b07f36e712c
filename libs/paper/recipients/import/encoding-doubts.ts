import type { Fault } from '../address/check-address.js';

const BEYOND_ASCII = /\P{ASCII}/gu;

/**
 * No test of the bytes tells Turkish `ı` from Icelandic `ý`, but a person can at a glance. So
 * when an encoding had to be guessed, the first use of each such character is shown.
 */
export class EncodingDoubts {
  private readonly shown = new Set<string>();

  about(cells: string[]): Fault | undefined {
    const known = this.shown;
    const fresh = cells.filter((cell) =>
      cell.match(BEYOND_ASCII)?.some((character) => !known.has(character)),
    );
    if (fresh.length === 0) return undefined;
    for (const character of fresh.join('').match(BEYOND_ASCII) ?? []) known.add(character);
    const samples = fresh.map((cell) => `"${Array.from(cell).slice(0, 100).join('')}"`).join(', ');
    return {
      field: 'encoding',
      message: `encoding was guessed to be Windows-1252, as the file is not Unicode. If ${samples} is misspelt, save the file as CSV UTF-8 or give encoding`,
    };
  }
}
