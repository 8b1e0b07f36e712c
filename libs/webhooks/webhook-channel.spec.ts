import { setImmediate as nextPass } from 'node:timers/promises';
import { WebhookChannel } from './webhook-channel.js';

test("an account's requests start a few in each pass of the event loop, and another's at once", async () => {
  const leases = [...Array(100).fill('busy'), 'other'].map((accountId, n) => ({
    id: String(n),
    accountId,
    lane: accountId + (n % 5),
    record: jest.fn(),
  }));
  const stored = { payload: '{}', bundleId: null, secrets: ['whsec_AAAA'] };
  const query = async () =>
    leases.map(({ id, accountId }) => ({ ...stored, id, endpoint: accountId }));
  const started = [];
  const post = async (endpoint) => (started.push(endpoint), { status: 200, body: Buffer.alloc(0) });
  const channel = new WebhookChannel({ prepared: { query } } as any, { post } as any);

  const done = Promise.all(leases.map(await channel.prepare(leases as any)));
  for (let before = 0; started.length < leases.length; before = started.length) {
    await nextPass();
    expect(started.length - before).toBeLessThanOrEqual(5);
  }
  await done;
  expect(started.indexOf('other')).toBeLessThan(5);
  for (const { record } of leases) expect(record.mock.calls).toMatchObject([[{ state: 'sent' }]]);
});
