import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { until } from '../support/index.js';

const basic = (password) => ({ authorization: `Basic ${btoa(`admin:${password}`)}` });
const EMAIL = { from: 'shop@example.test', to: 'reader@example.test', subject: 'Hi', text: 'Hi' };

/** Shares the stack of operations.spec.ts. */
export function describeMetrics(current: () => any) {
  describe('metrics', () => {
    let stack, api, worker;
    beforeAll(() => {
      stack = current();
      [[api], [worker]] = [stack.apis, stack.workers];
    });

    async function scrape({ url }): Promise<Record<string, number>> {
      const answer = await fetch(`${url}/metrics`, { headers: basic(stack.adminPassword) });
      expect([answer.status, answer.headers.get('content-type')]).toEqual([
        200,
        expect.stringMatching(/^text\/plain; version=0\.0\.4/),
      ]);
      const samples = (await answer.text()).matchAll(/^(?:sendonce_)?(\w.*) (\S+)$/gm);
      return Object.fromEntries([...samples].map(([, series, value]) => [series, Number(value)]));
    }

    test('need the admin password', async () => {
      for (const { url } of [api, worker]) {
        for (const headers of [{}, basic('wrong')]) {
          const answer = await fetch(`${url}/metrics`, { headers });
          expect([answer.status, answer.headers.has('www-authenticate')]).toEqual([401, true]);
        }
      }
    });

    test('count requests, replays, mismatches and outcomes', async () => {
      const account = await stack.account();
      for (const subject of ['Hi', 'Hi', 'Other'])
        await account.post('/emails', { ...EMAIL, subject }, { key: 'k' });
      await account.get('/no/such/route');
      expect(await scrape(api)).toMatchObject({
        'http_request_duration_seconds_count{method="POST",route="/emails",status="200"}': 3,
        'http_request_duration_seconds_count{method="GET",route="unmatched",status="404"}': 1,
        replays_total: 2,
        mismatches_total: 1,
        process_resident_memory_bytes: expect.any(Number),
      });
      await until(
        async () => (await scrape(worker))['outcomes_total{channel="email",outcome="sent"}'] === 1,
      );
    });

    test('show the backlog, its age, unknowns, a pause and workers', async () => {
      const add = (count, state, due) =>
        stack.sql(
          `INSERT INTO handovers (id, channel, account_id, lane, state, due_at)
           SELECT gen_random_uuid(), 'email', '00000000-0000-4000-8000-000000000001', md5((n % 3)::text)::uuid, $2, now() + $3
           FROM generate_series(1, $1) n`,
          [count, state, due],
        );
      await stack.sql(`INSERT INTO paused_channels VALUES ('email')`);
      await add(5, 'queued', '1 day');
      expect(await scrape(api)).toMatchObject({ 'oldest_due_seconds{channel="email"}': 0 });
      await add(2, 'queued', '-1 hour');
      await add(3, 'unknown', '-1 day');
      for (const app of [api, worker]) {
        expect(await scrape(app)).toMatchObject({
          'backlog{channel="email"}': 2,
          'scheduled{channel="email"}': 5,
          'backlog{channel="print"}': 0,
          'oldest_due_seconds{channel="email"}': expect.closeTo(3600, -2),
          'unknown{channel="email"}': 3,
          'paused{channel="email"}': 1,
          'paused{channel="print"}': 0,
          'workers{channel="email"}': 1,
          'carrier_trouble{channel="email"}': 0,
        });
      }
      await stack.sql(
        `DELETE FROM handovers WHERE account_id = '00000000-0000-4000-8000-000000000001'`,
      );
      await stack.sql('DELETE FROM paused_channels');
    });

    test('include every one that the example alerts and the manual name', async () => {
      const { rules } = parse(readFileSync('examples/alerts.yml', 'utf8')).groups[0];
      const text =
        rules.map(({ expr }) => expr).join(' ') + readFileSync('docs/monitoring.md', 'utf8');
      // Rates have no series until the worker has saved the count of the email above.
      await until(async () =>
        Object.keys(await scrape(api))
          .join()
          .includes('rated_recipients'),
      );
      const served = Object.keys(await scrape(api)).map((series) =>
        series.replace(/(_count)?\{.*/, ''),
      );
      expect(served).toEqual(expect.arrayContaining(text.match(/(?<=sendonce_)\w+/g)));
    });

    test('still answer without Postgres and Redis', async () => {
      const links = [stack.proxies.postgres, stack.proxies.redis];
      for (const link of links) link.refuse();
      try {
        for (const app of [api, worker]) {
          const samples = await scrape(app);
          expect(samples).toMatchObject({ postgres_up: 0, redis_up: 0 });
          expect(Object.keys(samples)).not.toContain('backlog{channel="email"}');
        }
      } finally {
        for (const link of links) link.restore();
      }
      await until(async () => {
        const { postgres_up, redis_up } = await scrape(api);
        return postgres_up && redis_up;
      });
    });
  });
}
