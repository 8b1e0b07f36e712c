import { readTruth, TextMeanings } from '#paper/recipients';
import type { Addressee } from './letter.js';
import { MAYBE_THOUSANDS, type JobMeaning } from './press/job.js';

/** With no country and no column, it settles only what can be read in one way. */
const CERTAIN = new TextMeanings({});

/**
 * For text that no import has judged: that in a list or object, and all that version 0.1.0 stored.
 * With no column to go by, what depends on one is unclear.
 */
function meaningAlone(text: string, isNested: boolean, locale?: string): JobMeaning | undefined {
  const remedy = isNested ? 'send it as a JSON number or boolean' : 'import the list again';
  // A list of 0.1.0 shows a workbook's 1250 as 1.250 in Germany, whatever the template's locale.
  if (MAYBE_THOUSANDS.test(text) && !(isNested && (1.5).toLocaleString(locale) === '1.5')) {
    return { unclear: `its point may separate decimals or thousands: ${remedy}` };
  }
  const truth = readTruth(text);
  if (!truth) return isNested && !MAYBE_THOUSANDS.test(text) ? CERTAIN.of('', text, '') : undefined;
  if (truth.kind === 'letter' && (truth.value || !isNested)) return undefined;
  if (truth.kind === 'constant' || truth.value) return { boolean: truth.value };
  return { unclear: `it may or may not mean no: ${remedy}` };
}

/** What a letter's fields mean, by paths such as `amount` and `lines[0].amount`. */
export function meaningsOf(recipient: Addressee, fields: object, locale?: string) {
  const meanings = new Map<string, JobMeaning>();
  const judge = (path: string, value: unknown, isNested: boolean): void => {
    if (typeof value === 'string') {
      const meaning = meaningAlone(value.trim(), isNested, locale);
      if (meaning) meanings.set(path, meaning);
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) {
        judge(Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`, inner, true);
      }
    }
  };
  for (const [name, value] of Object.entries(fields)) {
    const stored = recipient.meanings?.[name];
    if (!Object.hasOwn(recipient.fields ?? {}, name)) meanings.set(name, { addressPart: true });
    else if (typeof stored === 'object') meanings.set(name, stored);
    else judge(name, value, false);
  }
  // A cell whose formula failed gives no field, only the reason.
  for (const [name, stored] of Object.entries(recipient.meanings ?? {})) {
    if (!Object.hasOwn(recipient.fields ?? {}, name)) meanings.set(name, stored);
  }
  return Object.fromEntries(meanings);
}
