import { Feedback } from './feedback.js';

const reportOn = (emailId: string) => ({
  source: 'sendgrid',
  kind: 'delivered',
  recipients: ['ann@example.test'],
  references: { echoedId: emailId },
});

test("a post of one report does not wait for all of a long post's commits", async () => {
  const commits: string[][] = [];
  const read = new Set();
  let single;
  const record = async (reports) => {
    commits.push(reports.map(({ emailId }) => emailId));
    single ??= feedback.take([reportOn('single')]);
    // The first commit lasts until the single report is in line.
    do await new Promise(setImmediate);
    while (!read.has('single'));
    return reports.map(() => 'recorded');
  };
  const signer = { read: async (emailId) => read.add(emailId) && { emailId, round: 1 } };
  const feedback = new Feedback({}, {}, signer, { record }, { add: () => undefined });

  await feedback.take(Array.from({ length: 10_000 }, () => reportOn('of many')));
  await single;
  expect(commits).toHaveLength(21);
  expect(commits.findIndex((ids) => ids.includes('single'))).toBeLessThanOrEqual(2);
});
