import { carrierFor } from '#paper/carriers';
import { Printer } from '../../libs/paper/carriers/ipp/printer.js';
import { carrierSuite, Crash, crashAt, TestBatch } from '../support/carrier-suite.js';
import { startCups, startSmallPrinter } from '../support/printers.js';
import { freePort, startProxy, startStack, until } from '../support/index.js';
import { PaperClient, people } from '../support/paper.js';

async function rigFor(printer) {
  const down = `ipp://127.0.0.1:${await freePort()}/ipp/print`;
  return { url: printer.url, elsewhere: down, down, printed: () => printer.printed() };
}

/** Hands over through a proxy that loses the reply to the document. */
async function sendLosingTheReply(batch, printer) {
  const proxy = await startProxy(printer.url);
  try {
    const parcel = batch.parcel((count) => void (count === 1 && proxy.cutAfter('%PDF')));
    await expect(carrierFor(proxy.url).send(parcel)).rejects.toThrow('No reply');
    return await batch.finish(proxy.url);
  } finally {
    await proxy.stop();
  }
}

describe('the IPP carrier on cupsd', () => {
  let cups, rig, printer;
  beforeAll(async () => {
    cups = await startCups();
    rig = await rigFor(cups);
    printer = new Printer(new URL(cups.url));
  });
  afterAll(() => cups?.stop());

  carrierSuite(2, () => rig);

  test('a document whose reply was lost is released, not sent again', async () => {
    const batch = new TestBatch();
    expect(await sendLosingTheReply(batch, cups)).toBe('taken');
    expect(batch.attempt).toBe(1);
    await batch.expectPrintedOnceBy(rig);
  });

  test('a held job with half a document is canceled and sent afresh', async () => {
    const batch = new TestBatch();
    await expect(carrierFor(rig.url).send(batch.parcel(crashAt(1)))).rejects.toThrow(Crash);
    const { pdf } = await batch.parcel().render(batch.letters);
    await printer.sendDocument(batch.evidence.jobId, pdf.subarray(0, 2500));
    expect(await batch.finish(rig.url)).toBe('taken');
    expect(batch.attempt).toBe(2);
    await batch.expectPrintedOnceBy(rig);
  });

  test.each([{ jobId: 99_999 }, { jobName: 'an earlier job' }])(
    'a forgotten job is unknown: %j',
    async (change) => {
      const batch = new TestBatch();
      await batch.finish(rig.url);
      Object.assign(batch.evidence, change);
      expect(await batch.finish(rig.url)).toBe('unknown');
    },
  );

  test('an empty job that a crash left is a leftover; a held document is not', async () => {
    const [empty, whole] = [new TestBatch(), new TestBatch()];
    const carrier = carrierFor(rig.url);
    await expect(carrier.send(empty.parcel(crashAt(1)))).rejects.toThrow(Crash);
    await expect(carrier.send(whole.parcel(crashAt(2)))).rejects.toThrow(Crash);
    const leftovers = await carrier.leftovers();
    expect(leftovers.map(({ batchId }) => batchId)).toEqual([empty.id]);
    await leftovers[0].remove();
    expect(await carrier.leftovers()).toEqual([]);
    await whole.finish(rig.url);
    await until(async () => (await printer.unfinishedJobs()).length === 0);
  });

  test('a spent quota stops a campaign, and a retry brings it to the printer as one PDF', async () => {
    const stack = await startStack({ env: { PRINT_URL: cups.url } });
    try {
      const before = cups.printed().length;
      const paper = new PaperClient(await stack.account());
      await cups.configure('-o', 'job-k-limit=1', '-o', 'job-quota-period=3600');
      const campaign = await paper.finished(await paper.campaign(people(3)));
      expect(campaign).toMatchObject({
        status: 'failed',
        letters: { failed: 3 },
        error: expect.stringContaining('Quota'),
      });
      await cups.configure('-o', 'job-k-limit=0');
      await paper.post(`campaigns/${campaign.id}/retry`);
      expect(await paper.finished(campaign)).toMatchObject({
        status: 'completed',
        letters: { sent: 3 },
      });
      const pdf = await until(() => cups.printed()[before]);
      expect(pdf.toString('latin1')).toMatch(/^%PDF-[^]*\/Count 3\b[^]*%%EOF\s*$/);
    } finally {
      await stack.stop();
    }
  });
});

describe('the IPP carrier on cupsd with banner pages', () => {
  let cups, rig;
  beforeAll(async () => {
    cups = await startCups();
    await cups.configure('-o', 'job-sheets-default=cover,cover');
    rig = await rigFor(cups);
  });
  afterAll(() => cups?.stop());

  carrierSuite(2, () => rig);

  test('a document whose reply was lost is printed once, with its banners', async () => {
    const batch = new TestBatch();
    expect(await sendLosingTheReply(batch, cups)).toBe('taken');
    await batch.expectPrintedOnceBy(rig);
    expect(Buffer.concat(cups.printed()).toString()).toContain(`Job ${batch.id}`);
  });
});

test.each(['MaxJobs', 'MaxJobsPerPrinter', 'MaxJobsPerUser'])(
  'a queue that is full by its %s makes a batch wait, though it has a quota too',
  async (limit) => {
    const cups = await startCups(`${limit} 1`);
    try {
      await cups.configure('-o', 'job-k-limit=100000', '-o', 'job-quota-period=3600');
      const [ahead, batch] = [new TestBatch(), new TestBatch()];
      await expect(carrierFor(cups.url).send(ahead.parcel(crashAt(2)))).rejects.toThrow(Crash);
      // A throw before the mark is "not taken": the batch is tried again later.
      await expect(carrierFor(cups.url).send(batch.parcel())).rejects.toMatchObject({
        status: 0x0404,
      });
      expect(batch.evidence).toBeUndefined();
      await ahead.finish(cups.url);
      await until(() => batch.finish(cups.url));
      const rig = await rigFor(cups);
      await until(async () => !(await batch.copiesIn(rig)).includes(0));
      expect([await ahead.copiesIn(rig), await batch.copiesIn(rig)].flat()).toEqual(
        Array(6).fill(1),
      );
    } finally {
      await cups.stop();
    }
  },
);

describe('a batch past the size that cupsd takes', () => {
  let cups;
  beforeAll(async () => (cups = await startCups('LimitRequestBody 4000')));
  afterAll(() => cups?.stop());

  test('stops when the refusal can be read, and leaves no job', async () => {
    expect(await carrierFor(cups.url).send(new TestBatch().parcel())).toMatchObject({
      verdict: 'stopped',
      detail: expect.stringContaining('too large'),
    });
    expect(await new Printer(new URL(cups.url)).unfinishedJobs()).toEqual([]);
  });

  test('names the likely cause when cupsd hangs up during the upload', async () => {
    const [batch, carrier] = [new TestBatch(), carrierFor(cups.url)];
    const render = async () => ({ pdf: Buffer.from('%PDF-1.4\n'.padEnd(8_000_000)) });
    const { detail } = await carrier
      .send({ ...batch.parcel(), render })
      .catch(() => carrier.ask(batch.parcel(), batch.evidence));
    expect(detail).toContain('too large');
  });
});

describe('the IPP carrier on ippeveprinter, which cannot hold a job', () => {
  let small, rig;
  beforeAll(async () => {
    small = await startSmallPrinter();
    rig = await rigFor(small);
  });
  afterAll(() => small?.stop());
  // It refuses a new job while it is busy with one.
  beforeEach(() =>
    until(async () => (await new Printer(new URL(small.url)).unfinishedJobs()).length === 0),
  );

  carrierSuite(1, () => rig);

  test('a document whose reply was lost is unknown, and is not sent again', async () => {
    const batch = new TestBatch();
    expect(await sendLosingTheReply(batch, small)).toBe('unknown');
    await batch.expectPrintedOnceBy(rig);
  });
});

test('a printer that takes no PDF stops the batch, saying so', async () => {
  const raster = await startSmallPrinter('image/pwg-raster');
  try {
    expect(await carrierFor(raster.url).send(new TestBatch().parcel())).toMatchObject({
      verdict: 'stopped',
      detail: expect.stringContaining('document-format'),
    });
    expect(raster.printed()).toEqual([]);
  } finally {
    await raster.stop();
  }
});
