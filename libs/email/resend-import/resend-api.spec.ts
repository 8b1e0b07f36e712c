import { atResend, resendError, startResendMock } from '../../../test/support/resend-mock.js';
import { NotGiven, ResendApi } from './resend-api.js';

let mock, waits: number[];
beforeEach(async () => {
  mock = await startResendMock();
  mock.suppressions = Array.from({ length: 250 }, () => atResend.suppression({}));
  waits = [];
});
afterEach(() => mock.stop());

async function readAll(key = mock.key) {
  const api = new ResendApi(mock.url, key, async (seconds) => void waits.push(seconds));
  const items = [];
  for await (const page of api.pages('suppressions')) items.push(...page);
  return items;
}

const throttled = (retryAfter?: string) =>
  resendError(429, 'rate_limit_exceeded', 'Slow down', retryAfter && { 'retry-after': retryAfter });

test('every page is read once, through throttling, errors and lost connections', async () => {
  const faults = [undefined, throttled('7'), throttled(), { status: 502, body: '<html>' }, 'drop'];
  mock.intercept = () => faults.shift();
  expect(await readAll()).toEqual(mock.suppressions);
  expect(waits).toEqual([7, 1, 1, 2]);
});

test('Retry-After may be a date', async () => {
  const faults = [throttled(new Date(Date.now() + 200_000).toUTCString())];
  mock.intercept = () => faults.shift();
  await readAll();
  expect(waits[0]).toBeGreaterThan(100);
});

test('half of the rate limit is left for the mail that the team is sending', async () => {
  const remaining = [6, 5, 9];
  mock.intercept = () => {
    const left = remaining.shift();
    mock.headers = { 'ratelimit-limit': 10, 'ratelimit-remaining': left, 'ratelimit-reset': 3 };
  };
  await readAll();
  expect(waits).toEqual([3]);
});

test.each([
  [throttled('86400'), 1, 'answered 429: Slow down'],
  [throttled('1'), 30, 'answered 429: Slow down'],
  [resendError(500, 'application_error', 'Broken'), 5, 'answered 500: Broken'],
  ['drop', 5, 'No reply from'],
  [resendError(401, 'restricted_api_key', 'Sending only'), 1, 'with full access'],
  [{ body: '<html>' }, 1, "as Resend's API does"],
  [{ body: { data: [], has_more: true } }, 1, "as Resend's API does"],
  [{ body: { data: [{ id: 'same' }], has_more: true } }, 2, "as Resend's API does"],
])('it gives up on %j after %d requests', async (answer, requests, message) => {
  mock.intercept = () => answer;
  const error = await readAll().catch((error) => error);
  expect(error.message).toContain(message);
  expect(error).not.toBeInstanceOf(NotGiven);
  expect(mock.requests).toHaveLength(requests);
});

test('a wrong key is named as the cause, and is not shown', async () => {
  const { message } = await readAll('re_wrong').catch((error) => error);
  expect(message).toContain('Check RESEND_API_KEY');
  expect(message).not.toContain('re_wrong');
});

test.each(['http://resend.example', 'resend.example', ''])('the base URL %j is refused', (url) => {
  expect(() => new ResendApi(url, 're_key')).toThrow('must start with https://');
});
