import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { carrierFor } from '#paper/carriers';
import { carrierSuite, Crash, crashAt, TestBatch } from '../support/carrier-suite.js';
import { freePort, tempFolder } from '../support/index.js';
import { lobError, startLobMock } from '../support/lob-mock.js';

describe('the folder carrier', () => {
  let root, folder, rig;
  beforeEach(() => {
    root = tempFolder();
    folder = join(root, 'print');
    writeFileSync(join(root, 'file'), '');
    const urlOf = (path) => pathToFileURL(join(root, path)).href;
    const printed = () =>
      readdirSync(folder)
        .filter((name) => name.endsWith('.pdf'))
        .map((name) => {
          const pdf = readFileSync(join(folder, name));
          rmSync(join(folder, name));
          return pdf;
        });
    // Taken away as they are seen, so that a second copy cannot hide by replacing the first.
    const taken = [];
    rig = {
      url: urlOf('print'),
      elsewhere: urlOf('other'),
      down: urlOf('file/print'),
      printed: () => (taken.push(...printed()), taken),
    };
  });
  afterEach(() => rmSync(root, { recursive: true }));

  carrierSuite(1, () => rig);

  test('a batch that the print house took is not published again', async () => {
    const batch = new TestBatch();
    await batch.finish(rig.url);
    expect(await batch.copiesIn(rig)).toEqual([1, 1, 1]);
    expect(await batch.finish(rig.url)).toBe('taken');
    await batch.expectPrintedOnceBy(rig);
  });

  test('the manifest describes the PDF, and gives addresses without merge fields', async () => {
    const batch = new TestBatch();
    const address = { ...batch.letters[0].recipient };
    batch.letters[0].recipient.fields = { balance: '12' };
    await batch.finish(rig.url);
    const read = (extension) => readFileSync(join(folder, `${batch.id}.${extension}`));
    const manifest = JSON.parse(read('json').toString());
    expect(manifest).toMatchObject({ paper: 'us-letter', duplex: false, pageCount: 3 });
    expect(manifest.sha256).toBe(createHash('sha256').update(read('pdf')).digest('hex'));
    expect(manifest.letters[0]).toEqual({
      id: batch.letters[0].id,
      firstPage: 1,
      pageCount: 1,
      address,
    });
  });

  test('staged files that were wiped are unknown, not sent', async () => {
    const batch = new TestBatch();
    const wipe = () => rmSync(join(folder, '.staging'), { recursive: true });
    expect(await carrierFor(rig.url).send(batch.parcel(wipe))).toMatchObject({
      verdict: 'unknown',
    });
    await new TestBatch().finish(rig.url);
    expect(await batch.finish(rig.url)).toBe('unknown');
  });

  test('a rename that fails keeps the staged copy for the next holder', async () => {
    const batch = new TestBatch();
    const obstacle = join(folder, `${batch.id}.pdf`);
    const parcel = batch.parcel(() => mkdirSync(obstacle));
    await expect(carrierFor(rig.url).send(parcel)).rejects.toThrow('EISDIR');
    rmSync(obstacle, { recursive: true });
    expect(await batch.finish(rig.url)).toBe('taken');
    await batch.expectPrintedOnceBy(rig);
  });

  describe('once it has been used', () => {
    let notes, batch;
    const send = () => carrierFor(rig.url).send(batch.parcel());
    const consent = () => writeFileSync(join(folder, '.use-this-folder'), '');
    const wipe = () => rmSync(join(folder, '.staging'), { recursive: true });
    beforeEach(async () => {
      notes = new Map();
      await new TestBatch(notes).finish(rig.url);
      rig.printed();
      batch = new TestBatch(notes);
    });

    test.each([
      ['gone', () => undefined],
      ['a bare mount point', () => mkdirSync(folder)],
      ['another print folder', () => new TestBatch().finish(rig.url)],
    ])('letters are held while it is %s, and go when it is back', async (_, replace) => {
      renameSync(folder, join(root, 'share'));
      await replace();
      const contents = () => existsSync(folder) && readdirSync(folder, { recursive: true });
      const before = contents();
      await expect(send()).rejects.toThrow('.use-this-folder');
      expect([batch.evidence, contents()]).toEqual([undefined, before]);
      rmSync(folder, { recursive: true, force: true });
      renameSync(join(root, 'share'), folder);
      expect(await batch.finish(rig.url)).toBe('taken');
      await batch.expectPrintedOnceBy(rig);
    });

    test('an operator can accept it afresh, once for each time that they say so', async () => {
      wipe();
      // The second is not needed, and must not be kept for later.
      for (let time = 0; time < 2; time++) {
        consent();
        expect(await new TestBatch(notes).finish(rig.url)).toBe('taken');
      }
      wipe();
      await expect(send()).rejects.toThrow('letters are held');
    });

    test('another path needs no consent', async () => {
      expect(await batch.finish(rig.elsewhere)).toBe('taken');
    });
  });

  test('workers that start together agree on the identity', async () => {
    const batches = Array.from({ length: 8 }, () => new TestBatch());
    await Promise.all(batches.map((batch) => carrierFor(rig.url).send(batch.parcel())));
    expect(new Set(batches.map(({ evidence }) => evidence.identity)).size).toBe(1);
    expect(readdirSync(join(folder, '.staging'))).toEqual(['identity']);
  });
});

describe('the Lob carrier', () => {
  let lob, rig, batch;
  const send = () => carrierFor(rig.url).send(batch.parcel());
  beforeEach(async () => {
    lob = await startLobMock();
    batch = new TestBatch();
    rig = {
      url: lob.url,
      elsewhere: lob.url.replace('test_key', 'other_key'),
      down: `lob://test_key@127.0.0.1:${await freePort()}`,
      printed: () => lob.created.map(({ pdf }) => pdf),
    };
  });
  afterEach(() => lob.stop());

  carrierSuite(1, () => rig);

  test.each([0, 25])('a lost reply, asked about %i hours later, is one letter', async (hours) => {
    lob.onCreate = () => 'drop';
    expect(await send()).toMatchObject({ verdict: 'unclear' });
    lob.onCreate = undefined;
    lob.passHours(hours);
    expect(await batch.finish(rig.url)).toBe('taken');
    expect(await batch.copiesIn(rig)).toEqual([1, 1, 1]);
  });

  test('a refusal to a repeat is no proof that the first request failed', async () => {
    await expect(carrierFor(rig.url).send(batch.parcel(crashAt(1)))).rejects.toThrow(Crash);
    lob.onCreate = () => lobError(429, 'rate_limit_exceeded', 'Slow down');
    const answer = await carrierFor(rig.url).ask(batch.parcel(), batch.evidence);
    expect(answer.verdict).toBe('unclear');
  });

  test('only a new generation makes a second letter', async () => {
    await send();
    batch.letters[1].generation++;
    await send();
    expect(await batch.copiesIn(rig)).toEqual([1, 2, 1]);
  });

  test('single-sided is said outright, as Lob defaults to double', async () => {
    await send();
    expect(lob.created[0].letter).toMatchObject({ double_sided: false, use_type: 'marketing' });
  });

  test.each([
    [401, 'payment_method_unverified', 'Verify a payment method', 'stopped'],
    [422, 'invalid', 'Not enough Lob Credits', 'stopped'],
    [401, 'invalid_api_key', 'Your API key is not valid', 'not_taken'],
    [429, 'rate_limit_exceeded', 'Slow down', 'not_taken'],
    [500, 'internal_server_error', 'Try again', 'unclear'],
  ])('%i %s (%s) is %s', async (status, code, message, verdict) => {
    lob.onCreate = () => lobError(status, code, message);
    expect(await send()).toMatchObject({ verdict, fates: [] });
  });

  test.each([{ paper: 'a4' }, { returnAddress: null }])(
    '%j stops before any request',
    async (design) => {
      Object.assign(batch.design, design);
      expect(await send()).toMatchObject({ verdict: 'stopped' });
      expect(lob.posts).toBe(0);
    },
  );

  test('a review reads every page of a batch', async () => {
    const { fates } = await send();
    const [first] = lob.created;
    for (let n = 0; n < 150; n++) lob.created.push({ letter: { ...first.letter, id: `ltr_${n}` } });
    first.letter.status = 'failed';
    const taken = new Map(fates.map(({ id, reference }) => [reference, id]));
    const { failures, pending } = await carrierFor(rig.url).review(batch.id, taken);
    expect([failures.map(({ id }) => id), pending]).toEqual([[taken.get(first.letter.id)], false]);
  });
});

test.each([
  ['lob://api.lob.com', 'needs the API key'],
  ['ipp://user:secret@printer.test/ipp/print', 'must use ipps://'],
])('%s is refused at start-up', (url, message) => {
  expect(() => carrierFor(url)).toThrow(message);
});
