export type Field = [name: string, value: string];

const FIELD = /^([a-z][\w-]{0,76})[ \t]{0,3}:(.*)$/is;

/**
 * The `Name: value` lines of a text, with names in lower case. Any other line continues the field above
 * it, up to a blank line or a boundary, since servers often forget to indent a folded one.
 */
export function fieldsIn(text: string): Field[] {
  const fields: Field[] = [];
  let open: Field | undefined;
  for (const line of text.split('\n')) {
    const [, name, value = ''] = FIELD.exec(line) ?? [];
    if (name && !value.startsWith('//')) fields.push((open = [name.toLowerCase(), value.trim()]));
    else if (!line.trim() || line.startsWith('--')) open = undefined;
    else if (open) open[1] += ` ${line.trim()}`;
  }
  return fields;
}

export const fieldValue = (fields: Field[], name: string) =>
  fields.find(([each]) => each === name)?.[1] ?? '';

const LOCAL_PART = String.raw`[\w.+=%'&#$-]`;
const ADDRESS = String.raw`(?<!${LOCAL_PART})${LOCAL_PART}{1,128}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,8}`;
/** Only brackets show where an address outside ASCII ends, as the text around it may have no spaces. */
const BRACKETED = String.raw`(?<=<)[^\s<>@:]{1,128}@[^\s<>@]{1,255}(?=>)`;
const ADDRESSES = new RegExp(`${BRACKETED}|${ADDRESS}`, 'gi');

/** Each once, in lower case. */
export const addressesIn = (text: string) => [
  ...new Set(text.match(ADDRESSES)?.map((address) => address.replace(/^'/, '').toLowerCase())),
];
