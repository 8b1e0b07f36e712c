import { conventionsOf } from '#paper/tables';
import { invalid } from '#platform/errors';
import type { Fault } from '../address/check-address.js';

/** The languages in Latin letters for which Windows saves text in another encoding than 1252. */
const OTHER_LATIN = /^(az|bs|cs|et|hr|hu|lt|lv|pl|ro|sk|sl|sq|sr|tr|vi)-/;
const FIX = 'save the file as CSV UTF-8 or give encoding';

const firstAccented = (cells: string[]) =>
  cells.find((text) => /\P{ASCII}/u.test(text))?.slice(0, 100);

/** For a file that is not Unicode and names no encoding, and so is read as Windows-1252. */
export class GuessedEncoding {
  private readonly westernCountries = new Set<string>();
  private hasWarned = false;

  /** Refuses the file if an accented row belongs to a country that does not use Windows-1252. */
  assertPlausible(row: number, cells: string[], countries: string[]): void {
    const country = countries.find((code) => !this.isWestern(code));
    const cell = country && firstAccented(cells);
    if (!cell) return;
    const cause = `The file's encoding is unclear: "${cell}" in row ${row} may be misread, as Windows-1252 is not used in ${country}`;
    throw invalid('encoding', `${cause}. To go on, ${FIX}, such as windows-1250`);
  }

  /** Quotes the file's first accented cell, since a person sees at a glance if the guess was wrong. */
  warningFor(cells: string[]): Fault | undefined {
    const cell = this.hasWarned ? undefined : firstAccented(cells);
    if (!cell) return undefined;
    this.hasWarned = true;
    const guess = 'encoding was guessed to be Windows-1252, as the file is not Unicode';
    return { field: 'encoding', message: `${guess}. If "${cell}" is misspelt, ${FIX}` };
  }

  private isWestern(country: string): boolean {
    if (this.westernCountries.has(country)) return true;
    const { locale } = conventionsOf(country);
    const isWestern =
      new Intl.Locale(locale).maximize().script === 'Latn' && !OTHER_LATIN.test(locale);
    if (isWestern) this.westernCountries.add(country);
    return isWestern;
  }
}
