import type { LetterDesign } from '#paper/rendering';
import { messageOf } from '#platform/errors';
import { isId } from '#platform/ids';
import type { Answer, Carrier, Leftover, Parcel } from '../carrier.js';
import { Printer, PrinterRefusal, type Job } from './printer.js';

interface Evidence {
  printer: string;
  jobId: number;
  /** Tells the job from a later one with the same id, after the printer restarts. */
  jobName: string;
  kilobytes: number;
  /** False when the printer cannot hold a job, so that sending the document prints it. */
  held: boolean;
  /** Marked before each step, so that two holders never release and cancel the same job. */
  step: 'send' | 'release' | 'discard';
}

/** Statuses that waiting will not cure: not possible, too large, format, ticket and account. */
const NEEDS_A_PERSON = [0x0404, 0x0408, 0x040a, 0x040b, 0x041c, 0x041d, 0x041e, 0x041f];

const needsAPerson = (error: unknown) =>
  error instanceof PrinterRefusal && NEEDS_A_PERSON.includes(error.status);

const isWaiting = (job: Job) => job['job-state'] === 'pending-held';
const isDropped = (job: Job) => ['canceled', 'aborted'].includes(job['job-state'] ?? '');
const hasBegun = (job: Job) => typeof job['time-at-processing'] === 'number';
const isWhole = (job: Job, { kilobytes }: Evidence) =>
  job['job-k-octets'] === kilobytes && (job['number-of-documents'] ?? 1) === 1;

function ticketFor({ paper, duplex, color }: LetterDesign, held: boolean) {
  return {
    media: paper === 'a4' ? 'iso_a4_210x297mm' : 'na_letter_8.5x11in',
    sides: duplex ? 'two-sided-long-edge' : 'one-sided',
    'print-color-mode': color ? 'color' : 'monochrome',
    ...(held && { 'job-hold-until': 'indefinite' }),
  };
}

/** One job per batch: created held, sent once, checked, then released. */
export class IppCarrier implements Carrier<Evidence> {
  readonly name = 'ipp';
  private readonly printer: Printer;

  constructor(url: URL) {
    this.printer = new Printer(url);
  }

  async send(parcel: Parcel<Evidence>): Promise<Answer> {
    const held = await this.printer.canHold();
    const { pdf } = await parcel.render(parcel.letters);
    if (!pdf) return { verdict: 'taken' };
    if (parcel.attempt > 1) await this.clearEarlierAttempts(parcel);

    const jobName = `${parcel.batchId}.${parcel.attempt}`;
    let jobId: number;
    try {
      jobId = await this.printer.createJob(jobName, ticketFor(parcel.design, held));
    } catch (error) {
      if (needsAPerson(error)) return { verdict: 'stopped', detail: messageOf(error) };
      throw error;
    }
    const kilobytes = Math.ceil(pdf.length / 1024);
    const printer = this.printer.uri;
    const evidence: Evidence = { printer, jobId, jobName, kilobytes, held, step: 'send' };
    await parcel.mark(evidence);
    try {
      await this.printer.sendDocument(jobId, pdf);
    } catch (error) {
      if (!needsAPerson(error)) throw error;
      const answer = await this.ask(parcel, evidence);
      if (answer.verdict !== 'not_taken') return answer;
      return { verdict: 'stopped', detail: messageOf(error) };
    }
    if (!held) return taken(evidence);

    const answer = await this.ask(parcel, evidence);
    if (answer.verdict !== 'not_taken') return answer;
    // The upload was confirmed, so another would be miscounted in the same way.
    return { verdict: 'stopped', detail: 'The printer did not hold the document as it was sent' };
  }

  async ask(parcel: Parcel<Evidence>, evidence: Evidence): Promise<Answer> {
    if (evidence.printer !== this.printer.uri) return unknown(evidence, 'is on another printer');
    const job = await this.printer.job(evidence.jobId);
    if (job?.['job-name'] !== evidence.jobName) return unknown(evidence, 'has been forgotten');

    if (isWaiting(job)) {
      const sound = evidence.held && evidence.step !== 'discard' && isWhole(job, evidence);
      const next: Evidence = { ...evidence, step: sound ? 'release' : 'discard' };
      await parcel.mark(next);
      if (!sound) return this.discard(next);
      await this.printer.release(evidence.jobId);
      return taken(evidence);
    }
    if (isDropped(job)) return dropped(job, evidence);
    // A printer may call half a file "completed", so its state alone proves nothing.
    if (evidence.step === 'release' || isWhole(job, evidence)) return taken(evidence);
    return unknown(evidence, 'may have printed only in part');
  }

  async leftovers(): Promise<Leftover[]> {
    const jobs = await this.emptyJobs();
    return jobs.map(({ id, batchId }) => ({ batchId, remove: () => this.printer.cancel(id) }));
  }

  private async discard(evidence: Evidence): Promise<Answer> {
    await this.printer.cancel(evidence.jobId);
    const job = await this.printer.job(evidence.jobId);
    if (job && isDropped(job)) return dropped(job, evidence);
    return { verdict: 'unclear', detail: `Waiting for job ${evidence.jobId} to be canceled` };
  }

  /** A holder that died before its mark left an empty job, and a small printer waits on it. */
  private async clearEarlierAttempts({ batchId, attempt }: Parcel<Evidence>): Promise<void> {
    for (const job of await this.emptyJobs()) {
      if (job.batchId === batchId && job.attempt < attempt) await this.printer.cancel(job.id);
    }
  }

  private async emptyJobs() {
    const jobs = await this.printer.unfinishedJobs();
    return jobs.flatMap((job) => {
      const [batchId, attempt] = (job['job-name'] ?? '').split('.');
      if (!isId(batchId) || !isWaiting(job) || job['job-k-octets']) return [];
      return [{ id: job['job-id'], batchId, attempt: Number(attempt) }];
    });
  }
}

const taken = ({ jobId }: Evidence): Answer => ({
  verdict: 'taken',
  detail: `The printer took it as job ${jobId}`,
});

const unknown = ({ jobId }: Evidence, fate: string): Answer => ({
  verdict: 'unknown',
  detail: `The batch was sent as print job ${jobId}, which ${fate}`,
});

function dropped(job: Job, evidence: Evidence): Answer {
  if (evidence.step === 'release' || hasBegun(job)) {
    return unknown(evidence, 'was stopped at the printer and may have printed in part');
  }
  return { verdict: 'not_taken', detail: `Job ${evidence.jobId} was canceled before it printed` };
}
