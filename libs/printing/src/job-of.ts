import { addressLines, addressOf } from '#recipients';
import type { Addressee, LetterDesign, LetterToRender } from './letter.js';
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
export function fieldsOf(recipient: Addressee): Record<string, unknown> {
  const { addressLine1, addressLine2, postalCode } = recipient;
  const snakeCase = {
    address_line1: addressLine1,
    address_line2: addressLine2,
    postal_code: postalCode,
  };
  const fields: Record<string, unknown> = {
    ...recipient.fields,
    ...addressOf(recipient),
    ...snakeCase,
  };
  for (const name in fields) fields[name] ??= '';
  return fields;
}

export const jobLetterOf = (
  design: Origin,
  { id, recipient, qrUrl }: LetterToRender,
): JobLetter => ({
  id,
  address: addressLines(recipient, countryOf(design)),
  abroad: recipient.country !== countryOf(design),
  fields: fieldsOf(recipient),
  qrUrl,
});
