import { addressLines, addressOf } from '#paper/recipients';
import type { Addressee, LetterDesign, LetterToRender } from './letter.js';
import { meaningsOf } from './meanings-of.js';
import type { Job, JobLetter } from './press/job.js';

type Origin = Pick<LetterDesign, 'returnAddress' | 'paper'>;

/** A4 without a return address could be posted anywhere, so every address then names its country. */
const countryOf = ({ returnAddress, paper }: Origin) =>
  returnAddress?.country ?? (paper === 'us-letter' ? 'US' : '');

export const senderOf = ({ returnAddress }: Origin): Job['sender'] =>
  returnAddress && {
    home: addressLines(returnAddress, returnAddress.country),
    abroad: addressLines(returnAddress, ''),
  };

/** What a template can read. The parts of the address answer to both spellings. */
export function fieldsOf(
  recipient: Addressee,
  names: ReadonlySet<string>,
): Record<string, unknown> {
  const { addressLine1, addressLine2, postalCode } = recipient;
  const snakeCase = {
    address_line1: addressLine1,
    address_line2: addressLine2,
    postal_code: postalCode,
  };
  const fields: Record<string, unknown> = {};
  for (const source of [recipient.fields ?? {}, addressOf(recipient), snakeCase]) {
    for (const [name, value] of Object.entries(source))
      if (names.has(name)) fields[name] = value ?? '';
  }
  return fields;
}

/** Each is made when it is asked for, as a letter with thousands of values takes a while. */
export function* jobLettersOf(
  design: Origin & Pick<LetterDesign, 'body' | 'locale'>,
  letters: LetterToRender[],
): Generator<JobLetter> {
  const from = countryOf(design);
  // A CRM's export has many columns that the body never names.
  const names = new Set(design.body.normalize().match(/[\p{L}\p{M}\p{N}_]+/gu));
  for (const { id, recipient, qrUrl, sample } of letters) {
    const fields = fieldsOf(recipient, names);
    yield {
      id,
      address: addressLines(recipient, from),
      abroad: recipient.country !== from,
      fields,
      meanings: meaningsOf(recipient, fields, design.locale),
      sample,
      qrUrl,
    };
  }
}
