import { MAX_COLUMNS, tidy } from '#paper/tables';
import { Refusal } from '#platform/errors';
import { isRecord, validated } from '#platform/validation';
import type { AddressRules, Fault } from '../address/check-address.js';
import { ADDRESS_PARTS } from '../address/postal-address.js';
import { readJsonFields } from '../fields/json-fields.js';
import type { TextMeanings } from '../fields/text-meanings.js';
import { RecipientDto } from '../recipient.dto.js';
import { addressPartAmong } from './address-in-fields.js';
import { fieldNameOf } from './field-names.js';
import { outcomeOf, type Accepted, type Rejected } from './outcome.js';

/** Far longer than any date or amount. The rest of a text says no more about its column. */
const MAX_NOTED_LENGTH = 1000;

export const INLINE_HEADERS = [...ADDRESS_PARTS, 'fields'];

/** Reads a recipient that came as JSON. `stored` are the fields that it had, if it is being changed. */
export function readInlineRow(
  input: unknown,
  row: number,
  rules: AddressRules,
  meanings: TextMeanings,
  stored: object = {},
): Accepted | Rejected {
  const outcome = check(input, row, rules, stored);
  if ('recipient' in outcome) addMeanings(outcome, meanings);
  if (!('fault' in outcome) || !isRecord(input)) return outcome;
  const cells = INLINE_HEADERS.map((header) => input[header] ?? '');
  return {
    ...outcome,
    cells: cells.map((cell) => (typeof cell === 'string' ? cell : JSON.stringify(cell))),
  };
}

function check(
  input: unknown,
  row: number,
  rules: AddressRules,
  stored: object,
): Accepted | Rejected {
  const reject = (fault: Fault) => ({ row, fault, cells: [] });
  if (!isRecord(input)) return reject({ field: 'row', message: 'row must be a JSON object' });
  let dto: RecipientDto;
  try {
    dto = validated(RecipientDto, input);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return reject({ field: error.extras.field ?? 'row', message: error.message });
  }
  const fields = readJsonFields(dto.fields ?? {});
  if (!(fields instanceof Map)) return reject(fields);
  const outcome = outcomeOf(row, dto, Object.fromEntries(fields), rules);
  const added = [...fields].filter(([name]) => !Object.hasOwn(stored, name));
  const stray = 'recipient' in outcome && addressPartAmong(added, outcome.recipient);
  return stray ? reject(stray) : outcome;
}

function addMeanings({ recipient }: Accepted, meanings: TextMeanings): void {
  for (const [name, value] of Object.entries(recipient.fields)) {
    const meaning = typeof value === 'string' && meanings.of(name, value, recipient.country);
    if (meaning) (recipient.meanings ??= {})[name] = meaning;
  }
}

/** Shows `meanings` a row's text, as a value may depend on the same field of the other rows. */
export function noteInlineRow(input: unknown, row: number, meanings: TextMeanings): void {
  if (!isRecord(input) || !isRecord(input.fields)) return;
  for (const [key, value] of Object.entries(input.fields).slice(0, MAX_COLUMNS)) {
    const text = typeof value === 'string' && tidy(value.slice(0, MAX_NOTED_LENGTH));
    if (text) meanings.note(fieldNameOf(key), text, row);
  }
}
