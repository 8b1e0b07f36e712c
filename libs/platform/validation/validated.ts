import { validateSync } from 'class-validator';
import { invalid, Refusal } from '#platform/errors';
import { isPlainlyValid } from './quick-check.js';
import { shownName } from './storable.js';

/** More than any DTO has. class-validator makes an error for every unknown field that it is shown. */
const MAX_FIELDS_CHECKED = 64;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * Checks input against a class-validator DTO and refuses the first fault, naming its field. Fields
 * that the DTO lacks are refused too: dropping one would send something other than was asked for.
 * Check a nested object with another call, giving its `path`, such as `tags[2]`.
 */
export function validated<T extends object>(Dto: new () => T, input: unknown, path = ''): T {
  // An unreadable body arrives as its refusal, so that a replay is never held up by it.
  if (input instanceof Refusal) throw input;
  if (!isRecord(input)) {
    throw invalid(path || 'body', `${path || 'The request body'} must be a JSON object`);
  }
  const prefix = path && `${path}.`;
  const unknownField = (name: string) =>
    invalid(prefix + shownName(name), `${prefix}${shownName(name)} is not a known field`);
  // These names would replace what class-validator finds the rules by.
  for (const name of ['constructor', '__proto__']) {
    if (Object.hasOwn(input, name)) throw unknownField(name);
  }

  const dto = new Dto();
  for (const name of Object.keys(input).slice(0, MAX_FIELDS_CHECKED)) {
    (dto as Record<string, unknown>)[name] = input[name];
  }
  if (isPlainlyValid(Dto, dto)) return dto;
  const [fault] = validateSync(dto, { whitelist: true, forbidNonWhitelisted: true });
  if (!fault) return dto;

  const field = prefix + fault.property;
  const { whitelistValidation, ...broken } = fault.constraints ?? {};
  if (whitelistValidation) throw unknownField(fault.property);
  if (fault.value === undefined || fault.value === null) {
    throw invalid(field, `Missing \`${field}\` field`, 'missing_required_field');
  }
  // Decorators run bottom up, so the last message belongs to the first and plainest rule.
  throw invalid(field, prefix + (Object.values(broken).at(-1) ?? `${fault.property} is invalid`));
}
