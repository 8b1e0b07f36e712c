import { hash } from 'node:crypto';

// Long texts are hashed apart, as joining them into one string would copy them all twice.
const LONG_TEXT = 16 * 1024;

/** Equal for bodies that differ only in the order of their fields. Stored, so its form is fixed. */
export const fingerprintOf = (body: unknown) => hash('sha256', canonical(body), 'base64');

/** Strings carry their length in place of escapes: escaping a message takes longer than hashing it. */
function canonical(value: unknown): string {
  if (typeof value === 'string') {
    return `"${value.length}:${value.length > LONG_TEXT ? hash('sha256', value, 'base64') : value}`;
  }
  if (typeof value !== 'object' || value === null) return `${String(value)};`;
  if (Buffer.isBuffer(value)) return `#${hash('sha256', value, 'base64')}`;
  if (Array.isArray(value)) {
    // An attachment can arrive as millions of numbers.
    const isFlat = value.every((item) => typeof item === 'number');
    return `[${isFlat ? JSON.stringify(value) : value.map(canonical).join('')}]`;
  }
  let text = '{';
  for (const name of Object.keys(value).sort()) {
    const field = (value as Record<string, unknown>)[name];
    if (field !== undefined) text += canonical(name) + canonical(field);
  }
  return `${text}}`;
}
