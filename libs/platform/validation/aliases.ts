import { isRecord } from './validated.js';

/** The input with each alias under its field's own name. Where both hold a value, that name wins. */
export function withAliases(input: unknown, aliases: Record<string, string>): unknown {
  if (!isRecord(input)) return input;
  const fields = new Map(Object.entries(input));
  for (const [alias, name] of Object.entries(aliases)) {
    if (fields.has(alias) && (fields.get(name) ?? '') === '') fields.set(name, fields.get(alias));
    fields.delete(alias);
  }
  return Object.fromEntries(fields);
}
