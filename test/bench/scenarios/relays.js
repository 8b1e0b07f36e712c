import assert from 'node:assert/strict';
import { until } from '../../support/index.js';
import { show, timed } from '../harness/figures.js';
import { postEmails } from '../harness/load.js';

const LIMIT = 14;

/** Backlogs through relays that have limits or refuse. This sink can misbehave, and is slower than the other. */
export async function relays(rig) {
  console.log('\nRelays');
  const { smtp } = rig.stack;
  const api = await rig.sendonce('api');
  const wait = (condition) => until(condition, { timeout: 300_000, interval: 20 });
  const countWhere = async (where) =>
    (await rig.sql(`SELECT count(*) FROM handovers WHERE ${where}`))[0].count;

  /** Times `count` queued emails to the relay, from when the workers are ready and `meanwhile` has ended. */
  async function drain(title, { count, options = '', workers = 1, meanwhile }) {
    await rig.clear();
    await rig.sql('TRUNCATE relay_paces, relay_refusals');
    smtp.messages.length = 0;
    await postEmails(api.url, rig.account.apiKey, { connections: 64, count });
    const dotsBefore = smtp.seen.dot;
    const start = () => rig.sendonce('worker', { SMTP_URL: smtp.url + options });
    const started = await Promise.all(Array.from({ length: workers }, start));
    await meanwhile?.(count);
    const [ms] = await timed(async () => {
      await wait(() => smtp.messages.length >= count);
      await wait(async () => (await countWhere(`state <> 'sent'`)) === 0);
    });
    await Promise.all(started.map((worker) => worker.stop()));
    assert.equal(new Set(smtp.messages.flatMap(({ to }) => to)).size, smtp.messages.length);
    const refusals = smtp.seen.dot - dotsBefore - count;
    console.log(`  ${title.padEnd(62)} ${show(ms / 1000).padStart(6)} s, ${refusals} refusals`);
  }

  await drain('10,000 emails', { count: 10_000 });
  await drain('10,000 with a `daily` to count', { count: 10_000, options: '?daily=1000000' });
  await drain('10,000 at `rate=1000`', { count: 10_000, options: '?rate=1000' });

  smtp.on('dot', '554 Message rejected: Sending paused for this account');
  await drain('10,000 held, from the end of the refusals', {
    count: 10_000,
    meanwhile: (count) =>
      wait(async () => (await countWhere('blocked')) === count).then(() => smtp.reset()),
  });

  const taken = [];
  smtp.on('dot', () => {
    if (Date.now() - (taken.at(-LIMIT) ?? 0) < 1000) return '454 Throttling failure';
    taken.push(Date.now());
  });
  const throttled = { count: 600, workers: 2 };
  await drain(`600 to a relay that takes ${LIMIT} a second, \`rate=${LIMIT}\``, {
    ...throttled,
    options: `?rate=${LIMIT}`,
  });
  await drain('The same with no `rate`', throttled);
}
