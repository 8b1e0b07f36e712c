import { Injectable } from '@nestjs/common';
import { Senders, type SenderPermission } from '#email/domains';
import { Suppressions } from '#email/suppressions';
import type { Lease } from '#handover';
import { Settings } from '#platform/config';
import { withLiveAccount } from '#platform/ids';
import { stillDue, type Progress, type Results } from '../progress.js';
import { authorOf, hasOwnReturnPath } from '../return-path.js';
import type { LoadedEmail } from './sql/load-emails.js';
import { isAlwaysSuppressed, isTestAddress } from './test-addresses.js';

const WHY_SUPPRESSED = {
  bounce: 'The address is on the suppression list, because mail to it bounced',
  complaint: 'The address is on the suppression list, because its owner reported mail as spam',
  manual: 'The address is on the suppression list',
  test: 'A test address: it is always suppressed',
};

/** Asked at hand-over, since a suppression or a domain may have come after an email was accepted. */
@Injectable()
export class Screening {
  constructor(
    private readonly suppressions: Suppressions,
    private readonly senders: Senders,
    private readonly settings: Settings,
  ) {}

  /** By email id. It takes one query, or none for accounts whose lists are empty. */
  async suppressed(leases: Lease<Progress>[], emails: Map<string, LoadedEmail>) {
    // While email is captured, a live key's is test mail too, and must meet that key's suppressions.
    const isCapturing = this.settings.captureDir !== undefined;
    const asked = leases.flatMap(({ id, accountId, progress }) => {
      const email = emails.get(id);
      if (!email) return [];
      if (!(email.hasSuppressions || isCapturing || email.envelopeTo.some(isAlwaysSuppressed)))
        return [];
      const owners = isCapturing ? withLiveAccount(accountId) : [accountId];
      return stillDue(email.envelopeTo, progress?.results ?? {})
        .filter((address) => !isTestAddress(address))
        .flatMap((address) => owners.map((owner) => ({ id, accountId: owner, address })));
    });
    const origins = await this.suppressions.lookUp(asked);
    const found = new Map<string, Results>();
    asked.forEach(({ id, address }, index) => {
      const origin = isAlwaysSuppressed(address) ? 'test' : origins[index];
      if (!origin) return;
      const results = found.get(id) ?? {};
      results[address] = { status: 'suppressed', reply: WHY_SUPPRESSED[origin] };
      found.set(id, results);
    });
    return found;
  }

  /** The From header decides the signature, as it is what a reader sees and what DMARC checks. */
  async sender(accountId: string, email: LoadedEmail): Promise<SenderPermission> {
    if (hasOwnReturnPath(email)) {
      const { refusal } = await this.senders.permissionFor(accountId, email.envelopeFrom);
      if (refusal) return { refusal };
    }
    return this.senders.permissionFor(accountId, authorOf(email));
  }
}
