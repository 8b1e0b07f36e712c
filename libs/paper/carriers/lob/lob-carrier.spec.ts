import { MB } from '#platform/units';
import { exchange } from '../http.js';
import { LobCarrier } from './lob-carrier.js';

jest.mock('../http.js', () => ({ ...jest.requireActual('../http.js'), exchange: jest.fn() }));

const address = {
  name: 'Resident',
  addressLine1: '1 Main St',
  city: 'Springfield',
  state: 'IL',
  postalCode: '62701',
  country: 'US',
};

let steps: string[], carrier: LobCarrier;
beforeEach(() => {
  steps = [];
  carrier = new LobCarrier(new URL('lob://key@127.0.0.1:1'));
  jest.mocked(exchange).mockImplementation(async (_, { body }) => {
    steps.push(`post ${body.get('metadata[sendonce_batch]')}`);
    return { status: 200, body: Buffer.from('{"id":"ltr_1"}') };
  });
});

const parcelOf = (batchId: string, count: number, bytes = 100) => ({
  batchId,
  design: { paper: 'us-letter', returnAddress: address, useType: 'operational' },
  letters: Array.from({ length: count }, (_, n) => ({
    id: `${batchId} ${n}`,
    generation: 0,
    recipient: address,
    mailClass: 'first_class',
  })),
  render: async () => {
    steps.push('render');
    return { pdf: Buffer.alloc(bytes), faults: [], pageCount: 1 };
  },
  mark: async () => void steps.push('mark'),
});

test.each([
  ['small letters are all made before the mark', 100, 'render render render mark post post post'],
  ['large ones are made one at a time', 5 * MB, 'render mark post render post render post'],
])('%s', async (_, bytes, expected) => {
  const { fates } = await carrier.send(parcelOf('a', 3, bytes));
  expect(fates.map(({ status }) => status)).toEqual(['sent', 'sent', 'sent']);
  expect(steps.join(' ').replaceAll('post a', 'post')).toBe(expected);
});

test("a single letter does not wait for all of a campaign's requests", async () => {
  const campaign = ['a1', 'a2'].map((batch) => carrier.send(parcelOf(batch, 10)));
  while (!steps.includes('post a1')) await new Promise(setImmediate);
  const before = steps.length;
  await Promise.all([...campaign, carrier.send(parcelOf('b', 1))]);
  const posts = steps.slice(before).filter((step) => step.startsWith('post'));
  expect(posts.indexOf('post b')).toBeLessThanOrEqual(3);
});
