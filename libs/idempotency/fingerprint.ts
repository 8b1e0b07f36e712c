import { createHash, hash } from 'node:crypto';
import { runInTurn } from '#platform/concurrency';
import { isRecord } from '#platform/validation';

// Long texts are hashed apart, as joining them into one string would copy them all twice.
const LONG_TEXT = 16 * 1024;
const LONG_LIST = 500;

/** Equal for bodies that differ only in the order of their fields. Stored, so its form is fixed. */
export const fingerprintOf = (body: unknown) => hash('sha256', canonical(body), 'base64');

const isNumber = (value: unknown) => typeof value === 'number';

const isLongList = (value: unknown): value is unknown[] =>
  Array.isArray(value) && value.length > LONG_LIST && !value.every(isNumber);

export const hasLongList = (body: unknown): body is Record<string, unknown> =>
  isRecord(body) && Object.values(body).some(isLongList);

/** The same as `fingerprintOf`, in steps: a long list would otherwise take seconds at once. */
export async function fingerprintInTurns(body: Record<string, unknown>, lane: string) {
  const digest = createHash('sha256').update('{');
  for (const name of Object.keys(body).sort()) {
    const field = body[name];
    if (!isLongList(field)) {
      if (field !== undefined) digest.update(canonical(name) + canonical(field));
      continue;
    }
    digest.update(`${canonical(name)}[`);
    for (const item of field) await runInTurn(lane, () => digest.update(canonical(item)));
    digest.update(']');
  }
  return digest.update('}').digest('base64');
}

/** Strings carry their length in place of escapes: escaping a message takes longer than hashing it. */
function canonical(value: unknown): string {
  if (typeof value === 'string') {
    return `"${value.length}:${value.length > LONG_TEXT ? hash('sha256', value, 'base64') : value}`;
  }
  if (typeof value !== 'object' || value === null) return `${String(value)};`;
  if (Buffer.isBuffer(value)) return `#${hash('sha256', value, 'base64')}`;
  if (Array.isArray(value)) {
    // An attachment can arrive as millions of numbers.
    const isFlat = value.every(isNumber);
    return `[${isFlat ? JSON.stringify(value) : value.map(canonical).join('')}]`;
  }
  let text = '{';
  for (const name of Object.keys(value).sort()) {
    const field = (value as Record<string, unknown>)[name];
    if (field !== undefined) text += canonical(name) + canonical(field);
  }
  return `${text}}`;
}
