import { countWork, ThreadPool } from '#platform/concurrency';
import { newId } from '#platform/ids';
import { composeFor } from './off-loop.js';

let now = 0;
const message = () => ({
  messageId: 'one@example.test',
  from: { name: '', address: 'shop@example.test' },
  to: [{ name: '', address: 'ann@example.test' }],
  cc: [],
  replyTo: [],
  subject: 'Report',
  html: '<p>One of many lines.</p>'.repeat(100),
  text: null,
  headers: {},
  attachments: [],
  // Only composing reads this, so each message takes 30 ms by the mocked clock.
  get date() {
    now += 30;
    return new Date(0);
  },
});

afterEach(() => void jest.restoreAllMocks());

test.each([
  ['moves to a thread while another account has work in hand', 1, 19],
  ['stays on the event loop while its account is alone', 0, 0],
])('a backlog of short but slow emails %s', async (_, othersWork, onThread) => {
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const run = jest.spyOn(ThreadPool.prototype, 'run').mockResolvedValue(new Uint8Array(1));
  const [account, other] = [newId(), newId()];
  countWork(other, othersWork);
  await Promise.all(Array.from({ length: 20 }, () => composeFor(account, message(), () => false)));
  countWork(other, -othersWork);
  expect(run).toHaveBeenCalledTimes(onThread);
});
