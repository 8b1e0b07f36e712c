import { Injectable } from '@nestjs/common';
import { Settings } from '#platform/config';
import { Database, violates } from '#platform/database';
import { WebhookEvents } from '#webhooks';
import { lookUpDkim, type Finding } from './dkim-lookup.js';
import { Domain, type DomainStatus } from './domain.entity.js';
import { takeDueChecks } from './sql/take-due-checks.js';
import { eventOf } from './views.js';

const CHECKS_AT_ONCE = 20;
const FIRST_RECHECK_MS = 10_000;

type Verdict = Pick<Domain, 'status' | 'detail'>;

/** Verifies a domain by finding its own DKIM key in DNS, which only its owner can put there. */
@Injectable()
export class Verifier {
  constructor(
    private readonly db: Database,
    private readonly settings: Settings,
    private readonly events: WebhookEvents,
  ) {}

  /** Gives the new status, unless the domain was deleted meanwhile. */
  async checkNow(domain: Domain): Promise<DomainStatus | undefined> {
    const finding = await lookUpDkim(domain, this.settings.dnsServers);
    // An outage of DNS must not take a domain from its owner.
    if (finding.record === 'unanswered' && domain.status === 'verified') return domain.status;
    return this.settle(domain, verdictOn(finding, 'pending'), true);
  }

  /** Looks again at pending domains, as a record may take days to appear. True if more are due. */
  async checkDue(): Promise<boolean> {
    const due = await takeDueChecks(this.db, CHECKS_AT_ONCE);
    await Promise.all(
      due.map(async ({ id, lastChance }) => {
        const domain = await this.db.repository(Domain).findOneBy({ id });
        if (!domain) return;
        const finding = await lookUpDkim(domain, this.settings.dnsServers);
        await this.settle(domain, verdictOn(finding, lastChance ? 'failed' : 'pending'), false);
      }),
    );
    return due.length === CHECKS_AT_ONCE;
  }

  /** Of two accounts that both show their key, the unique index lets the first to commit have it. */
  private async settle(seen: Domain, verdict: Verdict, restart: boolean) {
    try {
      return await this.store(seen, verdict, restart);
    } catch (error) {
      if (!violates(error, 'one_owner_per_name')) throw error;
      return this.store(
        seen,
        { status: 'failed', detail: `Another account has verified ${seen.name}` },
        restart,
      );
    }
  }

  private store(seen: Domain, verdict: Verdict, restart: boolean) {
    return this.events.commitWith(async ({ manager }, report) => {
      const where = { id: seen.id };
      const domain = await manager.findOne(Domain, { where, lock: { mode: 'pessimistic_write' } });
      // A check that ended meanwhile stands, unless this one found the record.
      if (!domain || (domain.status !== seen.status && verdict.status !== 'verified'))
        return domain?.status;

      await manager.update(Domain, where, { ...verdict, ...scheduleFor(verdict.status, restart) });
      if (verdict.status !== domain.status)
        report(eventOf('domain.updated', Object.assign(domain, verdict)));
      return verdict.status;
    });
  }
}

const verdictOn = (finding: Finding, otherwise: DomainStatus): Verdict =>
  finding.record === 'found'
    ? { status: 'verified', detail: null }
    : { status: otherwise, detail: finding.detail };

function scheduleFor(status: DomainStatus, restart: boolean) {
  if (status !== 'pending') return { pendingSince: null, nextCheckAt: null };
  if (!restart) return {};
  return {
    pendingSince: () => 'now()',
    nextCheckAt: () => `now() + interval '${FIRST_RECHECK_MS} ms'`,
  };
}
