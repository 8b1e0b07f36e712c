import { addressEvents, bundled } from './address-events.js';
import { payloadAt } from './bundle.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const webhooks = (count) => () => times(count, (id) => ({ id: `${id}`, events: ['email.sent'] }));

function eventsOfEmail(accountId, recipients, shared = { subject: 'Hi' }) {
  return times(recipients, (n) => ({ accountId, type: 'email.sent', shared, data: { to: [n] } }));
}

test('a small event is copied at once for each webhook that wants it', () => {
  const unwanted = { accountId: 'a', type: 'email.failed', data: {} };
  const [event, ...rest] = addressEvents([unwanted, ...eventsOfEmail('a', 1)], webhooks(3));
  expect([event.copies.length, event.bundle, rest]).toEqual([3, undefined, []]);
  expect(JSON.parse(event.payload)).toEqual({
    type: 'email.sent',
    created_at: expect.any(String),
    data: { subject: 'Hi', to: [0] },
  });
});

test('what 3,750 deliveries have in common is stored once', () => {
  const subject = 'x'.repeat(40_000);
  const [event, ...rest] = addressEvents(eventsOfEmail('a', 150, { subject }), webhooks(25));
  expect([event.copies, event.bundle.deliveries, rest]).toEqual([[], 3750, []]);
  expect(event.payload.length).toBeLessThan(50_000);
  expect(JSON.parse(payloadAt(JSON.parse(event.payload), 149)).data).toEqual({
    subject,
    to: [149],
  });
});

test("a request's events are copied while the copies are small, and are one bundle after that", () => {
  const events = bundled(times(100, (n) => ({ accountId: 'a', type: 'email.sent', data: { n } })));
  expect(addressEvents(events, webhooks(1)).map(({ copies }) => copies.length)).toEqual(
    times(100, () => 1),
  );
  const [event, ...rest] = addressEvents(events, webhooks(25));
  expect([event.bundle.deliveries, rest]).toEqual([2500, []]);
  expect(JSON.parse(payloadAt(JSON.parse(event.payload), 99)).data).toEqual({ n: 99 });
});

test("one account adds at most 200 copies to a commit, and another's are still made", () => {
  const events = [...times(50, () => eventsOfEmail('a', 1)).flat(), ...eventsOfEmail('b', 1)];
  const addressed = addressEvents(events, webhooks(25));
  const countOf = (account, count) =>
    addressed
      .filter(({ accountId }) => accountId === account)
      .reduce((sum, event) => sum + count(event), 0);
  expect(countOf('a', ({ copies }) => copies.length)).toBe(200);
  expect(countOf('a', ({ bundle }) => bundle?.deliveries ?? 0)).toBe(50 * 25 - 200);
  expect(countOf('b', ({ copies }) => copies.length)).toBe(25);
});
