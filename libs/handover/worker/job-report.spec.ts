import { JobReporter } from './job-report.js';

test("many jobs' reports share one read, and each is about its own rows", async () => {
  const query = jest.fn(async (_, [ids]) =>
    String(ids)
      .match(/\d+/g)
      .map((id) => ({ id, state: id % 2 ? 'failed' : 'sent', attempt: 1, dueAt: 0 })),
  );
  const reporter = new JobReporter({ prepared: { query } }, {});
  const ids = Array.from({ length: 200 }, (_, n) => String(n));
  const reports = await Promise.all(ids.map((id) => reporter.reportOn([id], [])));
  expect(query).toHaveBeenCalledTimes(1);
  expect(reports.map(({ faults }) => faults)).toEqual(
    ids.map((id) => (id % 2 ? [`${id} failed`] : [])),
  );
});
