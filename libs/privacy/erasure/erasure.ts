import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseMailbox } from '#email/mime';
import { keysOf, readAddress } from '#paper/recipients';
import { Database } from '#platform/database';
import { invalid, Refusal } from '#platform/errors';
import { validated } from '#platform/validation';
import { Address } from './address.js';
import { eraseEmails } from './erase-emails.js';
import { eraseFromEvents } from './erase-events.js';
import { eraseLetters } from './erase-letters.js';
import { eraseFromFields, eraseFromLists, eraseRejectedRows } from './erase-list-data.js';
import { ErasureDto, ErasureReport } from './erasure.dto.js';
import { findEmailsNaming, findLettersTo } from './sql/find-traces.js';

const WAIT_MS = 2000;

/** Erases what it can of these ids, and gives those that are being handed over just now. */
type Step = (ids: string[]) => Promise<string[]>;

function personIn(input: unknown) {
  const { email, recipient } = validated(ErasureDto, input);
  if (!email && !recipient) {
    throw invalid('email', 'Missing `email` or `recipient` field', 'missing_required_field');
  }
  const mailbox = email ? parseMailbox(email) : undefined;
  if (email && !mailbox) throw invalid('email', 'email must be an email address');
  return {
    address: mailbox && new Address(mailbox.address),
    postal: recipient ? readAddress(recipient, 'recipient') : undefined,
  };
}

/** The holder of a hand-over will write its outcome, address and all, so erasing comes after it. */
async function retryWhileHandingOver(ids: string[], step: Step): Promise<number> {
  let held = await step(ids);
  for (const deadline = Date.now() + WAIT_MS; held.length > 0 && Date.now() < deadline;) {
    await sleep(100);
    held = await step(held);
  }
  return held.length;
}

/** Removes one person from one account. It is safe to repeat, and a repeat finishes a broken run. */
@Injectable()
export class Erasure {
  constructor(private readonly db: Database) {}

  async erase(accountId: string, input: unknown): Promise<ErasureReport> {
    const { address, postal } = personIn(input);
    const job = { db: this.db, accountId, report: new ErasureReport() };
    let held = 0;
    if (postal) {
      const keys = keysOf(postal);
      // Lists come first, so that no new campaign takes the person from one meanwhile.
      await eraseFromLists(job, keys);
      const letters = await findLettersTo(this.db, accountId, keys.personKey);
      held += await retryWhileHandingOver(letters, (ids) => eraseLetters(job, ids));
    }
    if (address) {
      const emails = await findEmailsNaming(this.db, accountId, address);
      held += await retryWhileHandingOver(emails, (ids) => eraseEmails(job, address, ids));
      await eraseFromEvents(this.db, accountId, address);
      await eraseFromFields(job, address);
    }
    await eraseRejectedRows(job, address, postal);

    if (held === 0) return job.report;
    const message = `Not finished: ${held} of this person's messages are being handed over just now. The rest is erased. Repeat the request.`;
    throw new Refusal(503, 'erasure_unfinished', message, { retryAfterSeconds: 5 });
  }
}
