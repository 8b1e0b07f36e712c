import codec from '@sealsystems/ipp';
import { basicAuth, exchange, isLocal } from '../http.js';

/** Fixed, because a printer lets only a job's owner release or cancel it. */
const USER = 'sendonce';

/** Every IPP printer must understand this version, and nothing here needs a later one. */
const VERSION = '1.1';

export interface Job {
  'job-id': number;
  'job-name'?: string;
  'job-state'?: string;
  'job-state-reasons'?: string | string[];
  'job-k-octets'?: number;
  'job-sheets'?: string | string[];
  'number-of-documents'?: number;
  /** A number once the printer has begun on the job. */
  'time-at-processing'?: unknown;
}

const JOB_ATTRIBUTES: (keyof Job)[] = [
  'job-id',
  'job-name',
  'job-state',
  'job-state-reasons',
  'job-k-octets',
  'job-sheets',
  'number-of-documents',
  'time-at-processing',
];

interface Reply {
  statusCode?: string;
  'operation-attributes-tag'?: { 'status-message'?: string };
  'printer-attributes-tag'?: Record<string, unknown>;
  'job-attributes-tag'?: Job | Job[];
}

export class PrinterRefusal extends Error {
  constructor(
    /** The IPP status code, or the nearest one if the request was turned away by its HTTP status. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Abilities {
  /** It can make a job first and take its document after. */
  createsJobs: boolean;
  holdsJobs: boolean;
  /** It limits how much a user may print, as CUPS can. */
  hasQuota: boolean;
  hasQueuedJobs: boolean;
}

const FIRST_ERROR = 0x0400;
const FORBIDDEN = 0x0401;
const TOO_LARGE = 0x0408;
const FORGOTTEN = [0x0406, 0x0407];

/** The IPP operations that a hand-over needs (RFC 8011). */
export class Printer {
  /** Without credentials. */
  readonly uri: string;
  private readonly endpoint: URL;
  private readonly headers: Record<string, string> = { 'content-type': 'application/ipp' };

  constructor(url: URL) {
    const secure = url.protocol === 'ipps:';
    const address = `${url.hostname}:${url.port || '631'}${url.pathname}`;
    this.uri = `${url.protocol}//${address}`;
    this.endpoint = new URL(`${secure ? 'https' : 'http'}://${address}`);
    if (!url.username) return;
    if (!secure && !isLocal(url)) {
      throw new Error('PRINT_URL has credentials for another host, so it must use ipps://');
    }
    this.headers.authorization = basicAuth(url);
  }

  async abilities(): Promise<Abilities> {
    const quotas = ['job-k-limit', 'job-page-limit'];
    const reply = await this.call('Get-Printer-Attributes', {
      'requested-attributes': [
        'operations-supported',
        'job-hold-until-supported',
        'queued-job-count',
        ...quotas,
      ],
    });
    const attributes = reply['printer-attributes-tag'] ?? {};
    const lists = (name: string, value: string) => [attributes[name]].flat().includes(value);
    const supports = (operation: string) => lists('operations-supported', operation);
    const createsJobs = supports('Create-Job') && supports('Send-Document');
    return {
      createsJobs,
      holdsJobs:
        createsJobs && supports('Release-Job') && lists('job-hold-until-supported', 'indefinite'),
      hasQuota: quotas.some((name) => Number(attributes[name]) > 0),
      hasQueuedJobs: Number(attributes['queued-job-count']) > 0,
    };
  }

  async createJob(name: string, ticket: object): Promise<number> {
    const [job] = jobsIn(await this.call('Create-Job', { 'job-name': name }, ticket));
    if (!job) throw new Error('The printer gave no job id');
    return job['job-id'];
  }

  async sendDocument(id: number, pdf: Buffer): Promise<void> {
    const operation = { 'job-id': id, 'document-format': 'application/pdf', 'last-document': true };
    await this.call('Send-Document', operation, undefined, pdf);
  }

  /** Makes a job and prints it in one request. */
  async printJob(name: string, ticket: object, pdf: Buffer): Promise<number | undefined> {
    const operation = { 'job-name': name, 'document-format': 'application/pdf' };
    return jobsIn(await this.call('Print-Job', operation, ticket, pdf))[0]?.['job-id'];
  }

  async release(id: number): Promise<void> {
    await this.call('Release-Job', { 'job-id': id });
  }

  async cancel(id: number): Promise<void> {
    await this.call('Cancel-Job', { 'job-id': id });
  }

  /** Undefined once the printer has forgotten it. */
  async job(id: number): Promise<Job | undefined> {
    try {
      const operation = { 'job-id': id, 'requested-attributes': JOB_ATTRIBUTES };
      return jobsIn(await this.call('Get-Job-Attributes', operation))[0];
    } catch (error) {
      if (error instanceof PrinterRefusal && FORGOTTEN.includes(error.status)) return undefined;
      throw error;
    }
  }

  unfinishedJobs(): Promise<Job[]> {
    return this.jobs('not-completed');
  }

  async jobNamed(name: string): Promise<Job | undefined> {
    // In this order, a job that finishes in between is still seen.
    const jobs = [...(await this.unfinishedJobs()), ...(await this.jobs('completed'))];
    return jobs.findLast((job) => job['job-name'] === name);
  }

  private async jobs(which: 'completed' | 'not-completed'): Promise<Job[]> {
    const operation = {
      'which-jobs': which,
      'my-jobs': true,
      'requested-attributes': JOB_ATTRIBUTES,
    };
    return jobsIn(await this.call('Get-Jobs', operation));
  }

  private async call(operation: string, attributes: object, ticket?: object, data?: Buffer) {
    const request = codec.serialize({
      version: VERSION,
      operation,
      'operation-attributes-tag': {
        'attributes-charset': 'utf-8',
        'attributes-natural-language': 'en',
        'printer-uri': this.uri,
        // RFC 8011, section 4.1.5: the job's id must be the fourth attribute.
        ...('job-id' in attributes && { 'job-id': attributes['job-id'] }),
        'requesting-user-name': USER,
        ...attributes,
      },
      'job-attributes-tag': ticket,
      data,
    });
    const { status, body } = await exchange(this.endpoint, {
      method: 'POST',
      headers: this.headers,
      body: request,
    });
    if (status !== 200) {
      const message = `The printer answered ${operation} with HTTP ${status}`;
      if (status === 413) throw new PrinterRefusal(TOO_LARGE, `${message}: the batch is too large`);
      throw status >= 400 && status < 500
        ? new PrinterRefusal(FORBIDDEN, message)
        : new Error(message);
    }

    const reply = codec.parse(body) as Reply;
    // Read from the bytes, as the codec has no names for the newer codes.
    const code = body.readUInt16BE(2);
    if (code < FIRST_ERROR) return reply;
    const reason = reply['operation-attributes-tag']?.['status-message'] ?? reply.statusCode;
    throw new PrinterRefusal(
      code,
      `The printer refused ${operation}: ${withoutLanguage(reason) ?? code}`,
    );
  }
}

/** The codec gives a text that has a language as the two joined by a record separator. */
const withoutLanguage = (text?: string) => text?.split('\u001e').at(-1);

const jobsIn = (reply: Reply): Job[] =>
  [reply['job-attributes-tag'] ?? []]
    .flat()
    .map((job) => ({ ...job, 'job-name': withoutLanguage(job['job-name']) }));
