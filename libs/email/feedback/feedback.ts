import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  findByRelayId,
  ReferenceSigner,
  REPORT_OUTCOMES,
  ReportRecorder,
  type EmailReport,
  type Reference,
  type ReportOutcome,
} from '#email/messages';
import type { Report } from '#email/reports';
import { Grouper, runInTurn } from '#platform/concurrency';
import { Settings } from '#platform/config';
import { Database, isDataError } from '#platform/database';
import { unavailable } from '#platform/errors';
import { Tallies } from '#platform/tallies';

/** `ignored` is a message that held no report. Each is counted as `report.SOURCE.OUTCOME`. */
export const FEEDBACK_OUTCOMES = [...REPORT_OUTCOMES, 'forged', 'ignored'] as const;
export type FeedbackOutcome = (typeof FEEDBACK_OUTCOMES)[number];

const LOCKED_WAIT_MS = 5000;
const REPORTS_PER_COMMIT = 500;

interface Posted {
  report: EmailReport;
  post: string;
}

/** Takes reports from any source, finds the email that each is about, and commits them in groups. */
@Injectable()
export class Feedback {
  // Whose email a report is about is not known yet, so it is the posts that take turns.
  private readonly groups = new Grouper(
    (group: Posted[]) => this.recorder.record(group.map(({ report }) => report)),
    { maxWeight: REPORTS_PER_COMMIT, laneOf: ({ post }) => post, splitOn: isDataError },
  );
  private posts = 0;

  constructor(
    private readonly db: Database,
    private readonly settings: Settings,
    private readonly signer: ReferenceSigner,
    private readonly recorder: ReportRecorder,
    private readonly tallies: Tallies,
  ) {}

  /** Resolves once all are committed. If it rejects, giving all of them again is safe. */
  async take(reports: Report[]): Promise<FeedbackOutcome[]> {
    // One at a time, so that a large post of reports with no reference cannot take every connection.
    const references: (Reference | 'forged' | 'unmatched')[] = [];
    for (const report of reports)
      references.push(await runInTurn('feedback', () => this.referenceIn(report)));
    const post = String(this.posts++);
    return Promise.all(
      references.map(async (reference, index) => {
        const report = reports[index] as Report;
        const outcome =
          typeof reference === 'string'
            ? reference
            : await this.commit({ report: about(reference, report), post });
        this.count(report.source, outcome);
        return outcome;
      }),
    );
  }

  async isSignedAddress(address: string): Promise<boolean> {
    return (await this.referenceAt(address)) !== 'forged';
  }

  countIgnored(source: Report['source']): void {
    this.count(source, 'ignored');
  }

  /** For a message that was turned away at its address. */
  countForged(source: Report['source']): void {
    this.count(source, 'forged');
  }

  private count(source: Report['source'], outcome: FeedbackOutcome): void {
    this.tallies.add(`report.${source}.${outcome}`);
  }

  /**
   * A Message-ID is never enough: any account can put another's on its own mail, and then have the
   * provider report on that. A relay's own id counts only from the provider, who is logged in.
   */
  private async referenceIn(report: Report): Promise<Reference | 'forged' | 'unmatched'> {
    const { signedAddress, echoedId = '', relayMessageId } = report.references;
    if (signedAddress !== undefined) return this.referenceAt(signedAddress);
    const signed = await this.signer.read(echoedId);
    if (signed) return signed;
    const [recipient] = report.recipients;
    if (!relayMessageId || !recipient) return 'unmatched';
    return (await findByRelayId(this.db, recipient, relayMessageId)) ?? 'unmatched';
  }

  private async referenceAt(address: string): Promise<Reference | 'forged'> {
    const [, localPart = '', domain] = /^<?([\w-]+)@([^@>]+)>?$/.exec(address.toLowerCase()) ?? [];
    if (domain !== (this.settings.bounceDomain ?? domain)) return 'forged';
    return (await this.signer.read(localPart)) ?? 'forged';
  }

  private async commit(posted: Posted): Promise<ReportOutcome> {
    const deadline = performance.now() + LOCKED_WAIT_MS;
    for (let waitMs = 5; ; waitMs = Math.min(2 * waitMs, 200)) {
      const outcome = await this.groups.add(posted);
      if (outcome) return outcome;
      if (performance.now() > deadline) throw unavailable('The email is busy. Retry shortly.');
      await sleep(waitMs);
    }
  }
}

const about = (reference: Reference, report: Report): EmailReport => ({
  ...reference,
  source: report.source,
  recipients: report.recipients,
  isRecipientUncertain: report.isRecipientUncertain,
  kind: report.kind,
  isDropped: report.isDropped,
  bounce: report.bounce,
  suppresses: report.kind === 'complained' || (report.kind === 'bounced' && report.isMailboxDead),
  detail: report.diagnostic,
});
