import { isRecord } from '#platform/validation';
import { fieldsOf } from './job-of.js';
import type { Addressee } from './letter.js';

/**
 * Finds the fields that a body reads and no recipient has a value for. A default or a condition
 * hides a mistyped name, so every letter would print, wrongly.
 */
export class MissingFields {
  private readonly fields: Set<string>;
  private readonly unseen: Set<string>;

  /** `read` has names, and paths such as `lines.amount`. */
  constructor(read: string[]) {
    this.fields = new Set(read);
    this.unseen = new Set(read);
  }

  /** The parts of a missing field go without saying. */
  get names(): string[] {
    return [...this.unseen].filter((path) => !this.unseen.has(path.replace(/\.?[^.]*$/, '')));
  }

  see(recipients: Addressee[]): void {
    for (const recipient of recipients) {
      if (this.unseen.size === 0) return;
      const fields = fieldsOf(recipient, this.fields);
      for (const path of this.unseen) if (has(fields, path.split('.'))) this.unseen.delete(path);
    }
  }
}

function has(value: unknown, keys: string[]): boolean {
  const [key, ...rest] = keys;
  if (key === undefined) return value !== '' && value !== null;
  if (Array.isArray(value)) return value.some((item) => has(item, keys));
  return isRecord(value) && Object.hasOwn(value, key) && has(value[key], rest);
}
