import { counted, MAX_COLUMNS, MAX_ROW_LENGTH } from '#paper/tables';
import { Refusal } from '#platform/errors';
import { isRecord, validated } from '#platform/validation';
import type { AddressRules, Fault } from '../address/check-address.js';
import { ADDRESS_PARTS } from '../address/postal-address.js';
import { RecipientDto } from '../recipient.dto.js';
import { fieldNameOf, RESERVED_NAMES } from './field-names.js';
import { outcomeOf, type Accepted, type Rejected } from './outcome.js';

export const INLINE_HEADERS = [...ADDRESS_PARTS, 'fields'];

/** Reads a recipient that came as JSON. */
export function readInlineRow(
  input: unknown,
  row: number,
  rules: AddressRules,
): Accepted | Rejected {
  const outcome = check(input, row, rules);
  if (!('fault' in outcome) || !isRecord(input)) return outcome;
  const cells = INLINE_HEADERS.map((header) => input[header] ?? '');
  return {
    ...outcome,
    cells: cells.map((cell) => (typeof cell === 'string' ? cell : JSON.stringify(cell))),
  };
}

function check(input: unknown, row: number, rules: AddressRules): Accepted | Rejected {
  const reject = (fault: Fault) => ({ row, fault, cells: [] });
  if (!isRecord(input)) return reject({ field: 'row', message: 'row must be a JSON object' });
  let dto: RecipientDto;
  try {
    dto = validated(RecipientDto, input);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return reject({ field: error.extras.field ?? 'row', message: error.message });
  }
  const fields = readFields(dto.fields ?? {});
  return fields instanceof Map
    ? outcomeOf(row, dto, Object.fromEntries(fields), rules)
    : reject(fields);
}

function readFields(given: Record<string, unknown>): Map<string, string> | Fault {
  const fields = new Map<string, string>();
  let length = 0;
  for (const [key, value] of Object.entries(given)) {
    const name = fieldNameOf(key);
    const fault = (text: string) => ({ field: `fields.${key}`, message: `fields.${key} ${text}` });
    if (!name) return fault('needs a name with a letter or digit in it');
    if (RESERVED_NAMES.has(name) || fields.has(name))
      return fault(`would hide another {{ ${name} }}`);
    if (value === null) continue;
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') {
      return fault('must be a string, a number or a boolean');
    }
    fields.set(name, String(value));
    if ((length += String(value).length) > MAX_ROW_LENGTH || fields.size > MAX_COLUMNS) {
      const limits = `${counted(MAX_COLUMNS, 'fields')} or ${counted(MAX_ROW_LENGTH, 'characters')}`;
      return { field: 'fields', message: `fields is over the limit of ${limits}` };
    }
  }
  return fields;
}
