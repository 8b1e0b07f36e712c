import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';

// An email's id, a round and 80 bits of signature. It is at most 63 characters, all of them safe in a
// local part, an ENVID and an SES tag, and it reads the same after a server has changed its case.
// Reports come back for days, so the format must outlive an upgrade.
const REFERENCE = /([\da-f]{32})-(\d{1,9})-[\da-f]{20}/i;
const WHOLE_REFERENCE = new RegExp(`(?<![\\w-])${REFERENCE.source}(?![\\w-])`);
const SIGNATURE_LENGTH = 20;

/** Names one round of one email. Only the relay and that email's recipients ever see it. */
export interface Reference {
  emailId: string;
  round: number;
}

/** Whether the text holds anything that could be read as a reference, rightly signed or not. */
export const holdsReference = (text: string) => REFERENCE.test(text);

export function signReference(secret: string, { emailId, round }: Reference): string {
  const named = `${emailId.replaceAll('-', '')}-${round}`;
  const signature = createHmac('sha256', secret).update(named).digest('hex');
  return `${named}-${signature.slice(0, SIGNATURE_LENGTH)}`;
}

/** What the first reference in the text names. */
export function readReference(secret: string, text: string): Reference | 'forged' | undefined {
  const [found, hex = '', round] = WHOLE_REFERENCE.exec(text.toLowerCase()) ?? [];
  if (!found) return undefined;
  const emailId = hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  const reference = { emailId, round: Number(round) };
  const [given, expected] = [Buffer.from(found), Buffer.from(signReference(secret, reference))];
  return given.length === expected.length && timingSafeEqual(given, expected)
    ? reference
    : 'forged';
}

/** Signs and checks references with the installation's secret. */
@Injectable()
export class ReferenceSigner {
  private secret?: string;

  constructor(private readonly db: Database) {}

  async sign(reference: Reference): Promise<string> {
    return signReference(this.secret ?? (await this.loadSecret()), reference);
  }

  async read(text: string) {
    return readReference(this.secret ?? (await this.loadSecret()), text);
  }

  private async loadSecret(): Promise<string> {
    const [row] = await this.db.query<{ secret: string }>('SELECT secret FROM reference_secret');
    if (!row) throw new Error('The reference_secret table is empty');
    return (this.secret = row.secret);
  }
}
