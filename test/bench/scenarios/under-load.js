import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { deliveryRate, requestToRelay } from '../harness/email.js';
import { median, show, timed } from '../harness/figures.js';
import { postEmails } from '../harness/load.js';
import { peaksOf, sum, watchMemory } from '../harness/memory.js';
import { paperClient } from '../harness/paper.js';

const startBoth = async (rig) => ({
  api: await rig.sendonce('api'),
  worker: await rig.sendonce('worker'),
});

function peaks(samples) {
  const { single, together } = peaksOf(samples);
  return `peak ${show(single)} MB in one process, ${show(together)} MB with its renderers`;
}

/** Sends single emails for as long as `work` runs. */
async function emailsDuring(rig, account, api, work) {
  let running = true;
  const [[ms], waits] = await Promise.all([
    timed(work).finally(() => (running = false)),
    requestToRelay(rig, account, api, () => running),
  ]);
  return `${show(ms / 1000)} s; request to relay meanwhile ${waits}`;
}

export async function latency(rig) {
  const { api } = await startBoth(rig);
  await requestToRelay(rig, rig.account, api, (sent) => sent < 20);
  console.log(
    `\nRequest to relay, idle: ${await requestToRelay(rig, rig.account, api, (sent) => sent < 400)}`,
  );
}

export async function fairness(rig) {
  const count = 60_000;
  const api = await rig.sendonce('api');
  await postEmails(api.url, rig.account.apiKey, { connections: 64, count });
  await rig.sendonce('worker');
  const other = await rig.stack.account();
  const figures = await emailsDuring(rig, other, api, () => deliveryRate(rig, count));
  console.log(`\nAnother account's backlog of ${count}: ${figures}`);
}

export async function campaign(rig) {
  const count = 200_000;
  const processes = await startBoth(rig);
  const paper = paperClient(rig, processes.api);
  const template = await paper.template();
  const during = (work) => emailsDuring(rig, rig.account, processes.api, work);
  await requestToRelay(rig, rig.account, processes.api, (sent) => sent < 20);
  const memory = watchMemory(processes, 500);
  let listId;
  console.log(
    `\nImport of ${count} rows: ${await during(async () => (listId = await paper.importList(count)))}`,
  );
  console.log(`Their campaign: ${await during(() => paper.print(template.id, listId))}`);
  for (const [name, samples] of memory()) console.log(`  ${name}: ${peaks(samples)}`);
  paper.collect(count);
}

/** Every three seconds: 1,000 emails, and every tenth time a campaign of 1,000 letters too. */
export async function soak(rig, { minutes }) {
  const processes = await startBoth(rig);
  const paper = paperClient(rig, processes.api);
  const [template, listId] = [await paper.template(), await paper.importList(1000)];
  const memory = watchMemory(processes, 2000);
  let rounds = 0;
  for (const endAt = Date.now() + minutes * 60_000; Date.now() < endAt; rounds++) {
    await Promise.all([
      postEmails(processes.api.url, rig.account.apiKey, { connections: 32, count: 1000 }),
      rounds % 10 === 0 && paper.print(template.id, listId).then(() => paper.collect(1000)),
      sleep(3000),
    ]);
  }
  await deliveryRate(rig, rounds * 1000);
  assert.equal(rig.sink.count, rounds * 1000);
  console.log(
    `\nSoak of ${minutes} minutes: ${rig.sink.count} emails, ${Math.ceil(rounds / 10) * 1000} letters`,
  );
  for (const [name, samples] of memory()) {
    const size = Math.ceil(samples.length / 5);
    const fifths = [0, 1, 2, 3, 4].map((n) =>
      show(median(samples.slice(n * size, (n + 1) * size).map(sum))),
    );
    console.log(`  ${name}: ${fifths.join(', ')} MB by fifths, ${peaks(samples)}`);
  }
}
