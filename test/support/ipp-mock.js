import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import codec from '@sealsystems/ipp';

const OPERATIONS = {
  'Print-Job': 2,
  'Create-Job': 5,
  'Send-Document': 6,
  'Cancel-Job': 8,
  'Get-Job-Attributes': 9,
  'Get-Jobs': 10,
  'Get-Printer-Attributes': 11,
  'Release-Job': 13,
};
const [HELD, CANCELED, COMPLETED] = [4, 7, 9];

const sized = (text) => {
  const bytes = Buffer.from(text);
  return Buffer.concat([Buffer.of(bytes.length >> 8, bytes.length & 255), bytes]);
};
const attribute = (tag, name, values) =>
  [values].flat().flatMap((value, index) => {
    const bytes = typeof value === 'number' ? Buffer.of(0, 0, value >> 8, value & 255) : value;
    return [Buffer.of(tag), sized(index ? '' : name), sized(bytes)];
  });

/** A printer that holds its callers to RFC 8011, with whichever of a real one's quirks a test sets. */
export class IppMock {
  /** Operations that it does not list, and that it refuses. */
  lacks = [];
  /** Operations that it lists and yet refuses. */
  refuses = [];
  onlyVersion1 = false;
  givesSize = true;
  givesLanguage = false;
  sendsContinue = false;
  /** Sees each operation's name. It may give a status, or 'drop' to carry it out and lose the reply. */
  onRequest;
  jobs = [];
  printed = [];

  async start() {
    this.server = createServer(async (request, response) => {
      if (this.sendsContinue) response.writeContinue();
      const bytes = await buffer(request);
      const operation = Object.keys(OPERATIONS).find((name) => OPERATIONS[name] === bytes[3]);
      const verdict = this.onRequest?.(operation);
      const answer = typeof verdict === 'number' ? verdict : this.#answer(operation, bytes);
      if (verdict === 'drop') return response.destroy();
      const [status, groups] = typeof answer === 'number' ? [answer, []] : [0, answer];
      const head = [Buffer.of(1, 1, status >> 8, status & 255), bytes.subarray(4, 8), Buffer.of(1)];
      const charset = attribute(0x47, 'attributes-charset', 'utf-8');
      response.end(Buffer.concat([...head, ...charset, ...groups, Buffer.of(3)]));
    });
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `ipp://127.0.0.1:${this.server.address().port}/ipp/print`;
    return this;
  }

  async stop() {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }

  #answer(operation, bytes) {
    if (this.onlyVersion1 && bytes[0] !== 1) return 0x0503;
    if ([...this.lacks, ...this.refuses].includes(operation)) return 0x0501;
    const message = codec.parse(bytes);
    const given = message['operation-attributes-tag'];
    if ('job-id' in given && Object.keys(given)[3] !== 'job-id') return 0x0400;

    if (operation === 'Get-Printer-Attributes') {
      const listed = Object.keys(OPERATIONS).filter((name) => !this.lacks.includes(name));
      const codes = listed.map((name) => OPERATIONS[name]);
      return [
        Buffer.of(4),
        ...attribute(0x23, 'operations-supported', codes),
        ...attribute(0x44, 'job-hold-until-supported', 'indefinite'),
      ];
    }
    if (operation === 'Get-Jobs') {
      const finished = given['which-jobs'] === 'completed';
      return this.jobs
        .filter(({ state }) => (state !== HELD) === finished)
        .flatMap((job) => this.#describe(job));
    }
    if (['Create-Job', 'Print-Job'].includes(operation)) {
      const isHeld = 'job-hold-until' in message['job-attributes-tag'];
      this.jobs.push({ id: this.jobs.length + 1, name: given['job-name'], state: HELD, isHeld });
    }
    const job = this.jobs[(given['job-id'] ?? this.jobs.length) - 1];
    if (!job) return 0x0406;
    if (operation !== 'Get-Job-Attributes' && job.state !== HELD) return 0x0404;
    if (bytes.includes('%PDF')) job.pdf = bytes.subarray(bytes.indexOf('%PDF'));
    if (operation === 'Cancel-Job') job.state = CANCELED;
    if (operation === 'Release-Job') job.isHeld = false;
    if (job.state === HELD && job.pdf && !job.isHeld) {
      job.state = COMPLETED;
      this.printed.push(job.pdf);
    }
    return this.#describe(job);
  }

  #describe({ id, name, state, pdf }) {
    const kilobytes = Math.ceil((pdf?.length ?? 0) / 1024);
    return [
      Buffer.of(2),
      ...attribute(0x21, 'job-id', id),
      ...(this.givesLanguage
        ? attribute(0x36, 'job-name', [Buffer.concat([sized('en'), sized(name)])])
        : attribute(0x42, 'job-name', name)),
      ...attribute(0x23, 'job-state', state),
      ...attribute(0x44, 'job-state-reasons', pdf ? 'none' : 'job-incoming'),
      ...(this.givesSize ? attribute(0x21, 'job-k-octets', kilobytes) : []),
    ];
  }
}
