import { invalid } from '#platform/errors';

export const MAX_DEPTH = 32;
const MAX_SHOWN_NAME = 100;

/** Postgres stores neither a NUL nor half of a surrogate pair. */
export const isStorableText = (text: string) => !text.includes('\0') && text.isWellFormed();

/** A field's name for an error message, which must stay short whatever the client sent. */
export const shownName = (name: string) =>
  name.length > MAX_SHOWN_NAME ? `${name.slice(0, MAX_SHOWN_NAME).toWellFormed()}…` : name;

/** Refuses parsed input that is nested too deeply or holds text that cannot be stored. */
export function assertStorable(value: unknown, path: (string | number)[] = []): void {
  if (typeof value === 'string') {
    if (!isStorableText(value)) refuse(path, 'holds a NUL character or half of a surrogate pair');
    return;
  }
  if (typeof value !== 'object' || value === null) return;
  if (path.length >= MAX_DEPTH) refuse(path.slice(0, 1), `is nested over ${MAX_DEPTH} levels deep`);

  const visit = (child: unknown, step: string | number) => {
    if (typeof child === 'number') return;
    path.push(step);
    assertStorable(child, path);
    path.pop();
  };
  if (Array.isArray(value)) {
    value.forEach(visit);
    return;
  }
  for (const [name, child] of Object.entries(value)) {
    if (!isStorableText(name)) refuse(path, 'has a field name that is not valid text');
    visit(child, name);
  }
}

function refuse(path: (string | number)[], fault: string): never {
  const steps = path.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${shownName(step)}`,
  );
  const field = steps.join('').replace(/^\./, '') || 'body';
  throw invalid(field, `${field} ${fault}`);
}
