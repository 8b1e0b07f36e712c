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
      this.seeParts('', fieldsOf(recipient, this.fields));
    }
  }

  /** It goes by the values and not by the paths, of which a body can name thousands. */
  private seeParts(prefix: string, value: unknown): void {
    if (Array.isArray(value)) for (const item of value) this.seeParts(prefix, item);
    if (!isRecord(value)) return;
    for (const [key, part] of Object.entries(value)) {
      const path = prefix + key;
      if (part === '' || part === null || !this.fields.has(path)) continue;
      this.unseen.delete(path);
      if (typeof part === 'object') this.seeParts(`${path}.`, part);
    }
  }
}
