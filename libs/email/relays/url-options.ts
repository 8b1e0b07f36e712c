import { unescape } from 'node:querystring';

/** A relay URL's query. Its errors never repeat a value, as any part of the URL may be a secret. */
export class UrlOptions<Name extends string> {
  private readonly values = new Map<string, string>();

  constructor(url: URL, allowed: readonly Name[]) {
    // Not URLSearchParams, which would turn a + in a secret into a space.
    for (const pair of url.search.slice(1).split('&').filter(Boolean)) {
      const [name = '', ...value] = pair.split('=').map((part) => unescape(part));
      if (!allowed.includes(name as Name)) {
        // A ? in a password or an & in a secret makes the rest of it look like an option.
        const isShowable = /^[\w.-]+$/.test(name) && !/@|secret|token/i.test(url.search);
        const unknown = isShowable ? `"${name}" is not an option` : 'an option is unknown';
        throw new Error(`${unknown}. The options are ${allowed.join(', ')}`);
      }
      if (this.values.has(name)) throw new Error(`${name} is given twice`);
      this.values.set(name, value.join('='));
    }
  }

  has(name: Name): boolean {
    return this.values.has(name);
  }

  /** The option's value, if it is given. `expected` completes the sentence "… must be". */
  text(name: Name, expected: string, isValid: (value: string) => boolean): string | undefined {
    const value = this.values.get(name);
    if (value === undefined || isValid(value)) return value;
    throw new Error(`${name} must be ${expected}`);
  }

  wholeNumber(name: Name, max: number): number | undefined {
    const isValid = (value: string) => /^[1-9]\d*$/.test(value) && Number(value) <= max;
    const value = this.text(name, `a whole number from 1 to ${max}`, isValid);
    return value === undefined ? undefined : Number(value);
  }

  positiveNumber(name: Name): number | undefined {
    const isValid = (value: string) => /^\d{0,9}\.?\d{1,9}$/.test(value) && Number(value) > 0;
    const value = this.text(name, 'a number above 0, such as 14 or 0.5', isValid);
    return value === undefined ? undefined : Number(value);
  }
}
