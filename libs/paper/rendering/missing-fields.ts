import { fieldsOf } from './job-of.js';
import type { Addressee } from './letter.js';

/**
 * Finds the fields that a body reads and no recipient has a value for. A default or a condition
 * hides a mistyped name, so every letter would print, wrongly.
 */
export class MissingFields {
  private readonly unseen: Set<string>;

  constructor(fieldsRead: string[]) {
    this.unseen = new Set(fieldsRead);
  }

  get names(): string[] {
    return [...this.unseen];
  }

  see(recipients: Addressee[]): void {
    for (const recipient of recipients) {
      if (this.unseen.size === 0) return;
      for (const [name, value] of Object.entries(fieldsOf(recipient, this.unseen))) {
        if (value !== '') this.unseen.delete(name);
      }
    }
  }
}
