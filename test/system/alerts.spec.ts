import { ROOT, run } from '../support/index.js';

test('the shipped alerts fire when they should, by Prometheus itself', async () => {
  const { code, stdout, stderr } = await run([
    'promtool',
    'test',
    'rules',
    `${ROOT}examples/alerts.test.yml`,
  ]);
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('SUCCESS')]);
});
