import { until } from '../support/index.js';
import { finalCopies, reaches, send } from '../support/mail.js';

/** Shares the stack of operations.spec.ts, which has a worker. */
export function describeBullBoard(current: () => any) {
  describe('Bull Board', () => {
    async function ask(method: string, path: string) {
      const { url, adminPassword } = current();
      const headers = { authorization: `Basic ${btoa(`admin:${adminPassword}`)}` };
      const answer = await fetch(`${url}/admin/queues/api/queues${path}`, { method, headers });
      expect(answer.ok).toBe(true);
      return answer;
    }
    const emailQueue = async (status) =>
      (await (await ask('GET', `?activeQueue=email&status=${status}`)).json()).queues[0];
    const jobOf = async (email, status) =>
      (await emailQueue(status)).jobs.find(({ data }) => data.ids.includes(email.id));
    const finishedJob = (email) => jobOf(email, 'completed');

    test('a page holds at most 300 jobs', async () => {
      const { anonymous, adminPassword } = current();
      const headers = { authorization: `Basic ${btoa(`admin:${adminPassword}`)}` };
      await ask('GET', '?activeQueue=email&jobsPerPage=300');
      const { status, text } = await anonymous.get('/admin/queues/api/queues?jobsPerPage=301', {
        headers,
      });
      expect([status, text]).toEqual([422, expect.stringContaining('at most 300 jobs')]);
    });

    test('a pause outlasts a Redis flush, and a retry sends nothing again', async () => {
      const stack = current();
      stack.smtp.reset();
      const account = await stack.account();
      await ask('PUT', '/email/pause');
      const before = await send(account);
      await stack.redis.command('FLUSHALL');
      const after = await send(account);
      await until(async () => (await jobOf(after, 'latest'))?.name === 'email: 1 paused');
      expect(await finishedJob(after)).toBeUndefined();
      expect((await emailQueue('latest')).isPaused).toBe(true);
      const attempts = 'SELECT attempt FROM handovers WHERE id IN ($1, $2)';
      expect(await stack.sql(attempts, [before.id, after.id])).toEqual([
        { attempt: 0 },
        { attempt: 0 },
      ]);

      await ask('PUT', '/email/resume');
      for (const email of [before, after]) await reaches(account, email, 'sent');
      const job = await until(() => finishedJob(after));
      await ask('PUT', `/email/${job.id}/retry`);
      await until(async () => (await finishedJob(after))?.finishedOn > job.finishedOn);
      expect(await finalCopies(stack, account, [before, after])).toEqual([1, 1]);
    });
  });
}
