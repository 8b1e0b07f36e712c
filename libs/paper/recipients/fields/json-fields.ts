import { MAX_COLUMNS, MAX_ROW_LENGTH } from '#paper/tables';
import { counted } from '#platform/text';
import type { Fault } from '../address/check-address.js';
import type { FieldValue } from '../address/postal-address.js';
import { fieldNameOf, RESERVED_NAMES } from '../import/field-names.js';

export const MAX_DEPTH = 5;
const MAX_VALUES = 10_000;
/** Printing names each value by its path, such as `lines[0].amount`, which repeats every name above it. */
const MAX_PATH_CHARACTERS = 500_000;

/** Checks the `fields` of a recipient that came as JSON, and names them as a template will. */
export function readJsonFields(given: Record<string, unknown>): Map<string, FieldValue> | Fault {
  const fields = new Map<string, FieldValue>();
  const size = { values: 0, characters: 0, pathCharacters: 0 };
  for (const [key, value] of Object.entries(given)) {
    const name = fieldNameOf(key);
    const fault = (text: string) => ({ field: `fields.${key}`, message: `fields.${key} ${text}` });
    if (!name) return fault('needs a name with a letter or digit in it');
    if (RESERVED_NAMES.has(name) || fields.has(name)) {
      return fault(`would hide another {{ ${name} }}`);
    }
    if (value === null || value === undefined) continue;
    const wrong = measure(value, size, 0, 0);
    if (wrong) return fault(wrong);
    fields.set(name, value);
    if (fields.size > MAX_COLUMNS || size.values > MAX_VALUES || size.characters > MAX_ROW_LENGTH) {
      const limits = `${counted(MAX_COLUMNS, 'fields')}, ${counted(MAX_VALUES, 'values')} or ${counted(MAX_ROW_LENGTH, 'characters')}`;
      return { field: 'fields', message: `fields is over the limit of ${limits}` };
    }
  }
  return fields;
}

/** Adds a value to `size`, and says what is wrong with it, if anything. */
function measure(
  value: unknown,
  size: { values: number; characters: number; pathCharacters: number },
  depth: number,
  pathLength: number,
): string | undefined {
  size.values++;
  if ((size.pathCharacters += pathLength) > MAX_PATH_CHARACTERS) {
    return 'has too many values under long names: shorten the names';
  }
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return 'has more digits than a JSON number keeps: send it as a string';
  }
  if (typeof value !== 'object' || value === null) {
    size.characters += String(value).length;
    return undefined;
  }
  if (depth === MAX_DEPTH) return `has lists and objects more than ${MAX_DEPTH} deep`;
  for (const [key, inner] of Object.entries(value)) {
    if (size.values > MAX_VALUES) break;
    if (/\p{Cc}/u.test(key) || !key.isWellFormed()) return 'has a name with a control character';
    const nameLength = Array.isArray(value) ? 0 : key.length;
    size.characters += nameLength;
    const wrong = measure(inner, size, depth + 1, pathLength + nameLength);
    if (wrong) return wrong;
  }
  return undefined;
}
