import codec from '@sealsystems/ipp';
import { basicAuth, exchange, isLocal } from '../http.js';

/** Fixed, because a printer lets only a job's owner release or cancel it. */
const USER = 'sendonce';

export interface Job {
  'job-id': number;
  'job-name'?: string;
  'job-state'?: string;
  'job-state-reasons'?: string | string[];
  'job-k-octets'?: number;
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
  'number-of-documents',
  'time-at-processing',
];

interface Reply {
  statusCode?: string;
  'operation-attributes-tag'?: { 'status-message'?: string };
  'printer-attributes-tag'?: Record<string, string | string[] | undefined>;
  'job-attributes-tag'?: Job | Job[];
}

export class PrinterRefusal extends Error {
  constructor(
    /** The IPP status code. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const FIRST_ERROR = 0x0400;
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

  async canHold(): Promise<boolean> {
    const reply = await this.call('Get-Printer-Attributes', {
      'requested-attributes': ['operations-supported', 'job-hold-until-supported'],
    });
    const lists = (name: string, value: string) =>
      [reply['printer-attributes-tag']?.[name]].flat().includes(value);
    return (
      lists('operations-supported', 'Release-Job') &&
      lists('job-hold-until-supported', 'indefinite')
    );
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

  async unfinishedJobs(): Promise<Job[]> {
    const operation = { 'my-jobs': true, 'requested-attributes': JOB_ATTRIBUTES };
    return jobsIn(await this.call('Get-Jobs', operation));
  }

  private async call(operation: string, attributes: object, ticket?: object, data?: Buffer) {
    const request = codec.serialize({
      operation,
      'operation-attributes-tag': {
        'attributes-charset': 'utf-8',
        'attributes-natural-language': 'en',
        'printer-uri': this.uri,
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
    if (status !== 200) throw new Error(`The printer answered ${operation} with HTTP ${status}`);

    const reply = codec.parse(body) as Reply;
    // Read from the bytes, as the codec has no names for the newer codes.
    const code = body.readUInt16BE(2);
    if (code < FIRST_ERROR) return reply;
    const reason = reply['operation-attributes-tag']?.['status-message'] ?? reply.statusCode;
    throw new PrinterRefusal(code, `The printer refused ${operation}: ${reason ?? code}`);
  }
}

const jobsIn = (reply: Reply) => [reply['job-attributes-tag'] ?? []].flat();
