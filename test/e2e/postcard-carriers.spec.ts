import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { carrierFor, limitsFor } from '#paper/carriers';
import { Crash, crashAt, TestBatch } from '../support/carrier-suite.js';
import { tempFolder } from '../support/index.js';
import { IppMock } from '../support/ipp-mock.js';
import { faultsIn } from '../support/lob/schemas.js';
import { startLobMock } from '../support/lob-mock.js';

const BERLIN = { city: 'Berlin', state: null, postalCode: '10115', country: 'DE' };

let batch;
beforeEach(() => {
  batch = new TestBatch();
  Object.assign(batch.design, { paper: 'postcard-4x6', duplex: true, color: true });
});

describe('Lob', () => {
  let lob, rig;
  const send = (parcel = batch.parcel()) => carrierFor(lob.url).send(parcel);
  beforeEach(async () => {
    lob = await startLobMock();
    rig = { printed: () => lob.created.map(({ pdf }) => pdf) };
  });
  afterEach(() => lob.stop());

  test("the requests, and the mock's replies, follow Lob's schemas", async () => {
    Object.assign(batch.letters[1].recipient, BERLIN);
    await send();
    batch = new TestBatch();
    Object.assign(batch.design, { paper: 'postcard-6x9', returnAddress: null });
    batch.letters = [{ ...batch.letters[0], mailClass: 'standard' }];
    await send();

    expect(lob.created.map(({ letter }) => `${letter.size} ${letter.mail_type}`)).toEqual([
      ...Array(3).fill('4x6 usps_first_class'),
      '6x9 usps_standard',
    ]);
    for (const { fields, letter } of lob.created) {
      const request = { ...fields, front: fields.front.name, back: fields.back.name };
      expect(faultsIn('postcard_editable', request)).toEqual([]);
      expect(faultsIn('postcard_editable', { ...request, size: 'a6' })).not.toEqual([]);
      expect(faultsIn('postcard', letter)).toEqual([]);
    }
  });

  test('the front is rendered once, and each back without its addresses', async () => {
    const parcel = batch.parcel();
    const calls = [];
    const render = (letters, options) => calls.push(options) && parcel.render(letters);
    await send({ ...parcel, render });
    expect(calls).toEqual(
      ['back', 'front', 'back', 'back'].map((side) => ({ addresses: 'blank', side })),
    );
  });

  test.each([0, 25])('a lost reply, asked about %i hours later, is one card', async (hours) => {
    lob.onCreate = () => 'drop';
    expect(await send()).toMatchObject({ verdict: 'unclear' });
    lob.onCreate = undefined;
    lob.passHours(hours);
    expect(await batch.finish(lob.url)).toBe('taken');
    expect(await batch.copiesIn(rig)).toEqual([1, 1, 1]);
  });

  test('a lost reply while the search lags is one card', async () => {
    Object.assign(lob, { isSearchBehind: true, onCreate: () => 'drop' });
    await send();
    lob.onCreate = undefined;
    expect(await batch.finish(lob.url)).toBe('taken');
    expect([lob.posts, await batch.copiesIn(rig)]).toEqual([6, [1, 1, 1]]);
  });

  test('a crash after the mark is finished by the next holder', async () => {
    await expect(send(batch.parcel(crashAt(1)))).rejects.toThrow(Crash);
    expect(await batch.finish(lob.url)).toBe('taken');
    expect(await batch.copiesIn(rig)).toEqual([1, 1, 1]);
  });

  test('a review finds a card that Lob could not render', async () => {
    const { fates } = await send();
    const [{ letter }] = lob.created;
    letter.status = 'failed';
    const taken = new Map<string, string>(fates.map(({ id, reference }: any) => [reference, id]));
    expect(await carrierFor(lob.url).review(batch.id, taken)).toMatchObject({
      failures: [{ id: taken.get(letter.id) }],
      pending: false,
    });
  });

  test.each([
    [{ paper: 'postcard-6x9' }, BERLIN, 'first_class', 'only postcard-4x6 abroad'],
    [{ returnAddress: null }, BERLIN, 'first_class', 'needs a returnAddress'],
    [{}, {}, 'standard', 'postcard-4x6 as standard'],
    [{ paper: 'postcard-6x9' }, {}, 'certified', 'postcard-6x9 as certified'],
    [{}, { company: 'c'.repeat(41) }, 'first_class', '40 characters'],
  ])('%j to %j as %s fails without a request', async (design, address, mailClass, reason) => {
    Object.assign(batch.design, design);
    const [letter] = (batch.letters = [{ ...batch.letters[0], mailClass }]);
    Object.assign(letter.recipient, address);
    const { fates } = await send();
    expect([fates, lob.posts]).toMatchObject([[{ error: expect.stringContaining(reason) }], 0]);
    expect(limitsFor('lob:')(batch.design, letter, 2)).toContain(reason);
  });

  test('A6 stops before any request', async () => {
    batch.design.paper = 'postcard-a6';
    expect([await send(), lob.posts]).toEqual([
      { verdict: 'stopped', detail: expect.stringContaining('not on postcard-a6') },
      0,
    ]);
  });
});

test('a printer is sent no postcard, and a preview says so', async () => {
  const printer = await new IppMock().start();
  try {
    const { fates } = await carrierFor(printer.url).send(batch.parcel());
    const error = limitsFor('ipp:')(batch.design, batch.letters[0], 2);
    expect(error).toContain('cannot cut a postcard');
    expect(fates).toEqual(batch.letters.map(({ id }) => ({ id, status: 'failed', error })));
    expect(printer.printed).toEqual([]);
  } finally {
    await printer.stop();
  }
});

test.each([
  ['postcard-4x6', { trimWidthMm: 152.4, trimHeightMm: 101.6, bleedMm: 3.175 }],
  ['postcard-a6', { trimWidthMm: 148, trimHeightMm: 105, bleedMm: 3 }],
])('the manifest says how to cut %s', async (paper, size) => {
  const folder = tempFolder();
  try {
    batch.design.paper = paper;
    await batch.finish(pathToFileURL(folder).href);
    expect(JSON.parse(readFileSync(join(folder, `${batch.id}.json`), 'utf8'))).toMatchObject({
      paper,
      window: null,
      postcard: { ...size, pages: ['front', 'back'], flipOn: 'short-edge' },
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
});
