import { bounceOf, causeIn, type Cause } from '../cause.js';
import type { Finding } from '../make-report.js';

/** A place in a provider's JSON. Whatever is missing or of the wrong type reads as empty. */
export class Payload {
  constructor(private readonly value: unknown) {}

  static parse(json: string): Payload {
    try {
      return new Payload(JSON.parse(json));
    } catch {
      return new Payload(undefined);
    }
  }

  at(key: string): Payload {
    const { value } = this;
    const isHere = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
    return new Payload(isHere ? (value as Record<string, unknown>)[key] : undefined);
  }

  /** The first of these fields that holds text or a number. With none named, the value itself. */
  text(...keys: string[]): string {
    if (keys.length > 0) return keys.map((key) => this.at(key).text()).find(Boolean) ?? '';
    const { value } = this;
    return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  }

  /** A lone value counts as a list of one. */
  items(): Payload[] {
    return [this.value ?? []].flat().map((item) => new Payload(item));
  }
}

export type Outcome = Pick<Finding, 'kind' | 'bounce' | 'isDropped'>;

export const DROPPED: Outcome = {
  kind: 'bounced',
  bounce: { type: 'Permanent', subType: 'General' },
  isDropped: true,
};

/** Providers call some blocks hard bounces, so the receiving server's own words come before their label. */
export const bounced = (diagnostic: string, label?: Cause): Outcome => ({
  kind: 'bounced',
  bounce: bounceOf(causeIn(diagnostic) ?? label, diagnostic),
});

/** The provider itself doubts that the failure will last, so the mailbox is not dead whatever the words. */
export function softBounced(diagnostic: string, label: Cause = 'General'): Outcome {
  const cause = causeIn(diagnostic) ?? label;
  const subType = cause === 'NoEmail' ? 'General' : cause;
  return { kind: 'bounced', bounce: { type: 'Transient', subType } };
}
