import { Injectable } from '@nestjs/common';
import { Feedback } from '#email/feedback';
import { readMailOffLoop, readWebhook, type Report, type ReportingProvider } from '#email/reports';
import { runInTurn } from '#platform/concurrency';

const EVENTS_PER_TURN = 100;

/** Reads what has arrived. Each method resolves, with the number of reports, once all are committed. */
@Injectable()
export class ReportInbox {
  constructor(private readonly feedback: Feedback) {}

  async takeEvents(provider: ReportingProvider, body: unknown): Promise<number> {
    const events = [body].flat();
    const reports: Report[] = [];
    for (let at = 0; at < events.length; at += EVENTS_PER_TURN) {
      const some = events.slice(at, at + EVENTS_PER_TURN);
      for (const report of await runInTurn('feedback', () => readWebhook(provider, some)))
        reports.push(report);
    }
    return this.take(provider, reports);
  }

  async takeMail(message: Buffer, to: string): Promise<number> {
    return this.take('mail', await readMailOffLoop(message, to));
  }

  /** Whether mail for this address is wanted. An address that is not is counted. */
  async admits(address: string): Promise<boolean> {
    const isSigned = await this.feedback.isSignedAddress(address);
    if (!isSigned) this.feedback.countForged('mail');
    return isSigned;
  }

  private async take(source: Report['source'], reports: Report[]): Promise<number> {
    if (reports.length === 0) this.feedback.countIgnored(source);
    else await this.feedback.take(reports);
    return reports.length;
  }
}
