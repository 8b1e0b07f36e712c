import { outcomeOf } from './delivery-outcome.js';

const NOW = Date.parse('2027-01-02T09:00:00Z');

beforeAll(() => jest.useFakeTimers({ now: NOW }));
afterAll(() => jest.useRealTimers());

test.each([
  ['120', 120],
  ['Sat, 02 Jan 2027 09:10:00 GMT', 600],
  ['99999999999999999999999', 9 * 3600],
  ['0', 2],
  ['-5', 2],
  ['Fri, 01 Jan 2027 09:00:00 GMT', 2],
  ['soon', 2],
  [undefined, 2],
])('after Retry-After: %s, the first retry waits %d s', (retryAfter, seconds) => {
  const { delayMs } = outcomeOf({ httpStatusCode: 429, response: '' }, 0, retryAfter);
  expect(delayMs).toBeGreaterThanOrEqual(seconds * 1000);
  expect(delayMs).toBeLessThanOrEqual(seconds * 1100);
});

test('Retry-After adds no attempt', () => {
  expect(outcomeOf({ httpStatusCode: 503, response: '' }, 11, '60').state).toBe('failed');
});
