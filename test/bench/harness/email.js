import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/index.js';
import { percentile } from './figures.js';
import { newKey } from './load.js';
import { emailTo } from './samples.js';

export const countOf = async (rig, rows) =>
  (await rig.sql(`SELECT count(*) FROM ${rows}`))[0].count;

/** Emails a second at the sink, from the first to the last, once `count` different ones have come. */
export async function deliveryRate({ sink }, count) {
  await until(() => sink.count >= count, { timeout: 600_000 });
  assert.ok(sink.bytes / sink.count > 1700, 'emails arrived without their bodies');
  assert.equal(sink.arrivals.size, sink.count, 'an email arrived twice');
  return { rate: ((sink.count - 1) / (sink.lastAt - sink.firstAt)) * 1000 };
}

/** From the start of a request to its final dot at the sink, while `more` says so. */
export async function requestToRelay({ sink }, account, api, more) {
  const asked = new Map();
  // Not awaited in turn, or a stall of the API would count as a single slow email.
  const answers = [];
  while (more(asked.size)) {
    const to = `${newKey()}@example.com`;
    asked.set(to, performance.now());
    answers.push(account.post('/emails', emailTo(to), { api, key: to }));
    await sleep(20 + Math.random() * 40);
  }
  for (const { status } of await Promise.all(answers)) assert.equal(status, 200);
  await until(() => [...asked.keys()].every((to) => sink.arrivals.has(to)));
  const waits = [...asked].map(([to, at]) => sink.arrivals.get(to) - at);
  return `p50 ${percentile(waits, 50).toFixed(1)} ms, p99 ${percentile(waits, 99).toFixed(1)} ms (${waits.length} emails)`;
}
