import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/index.js';
import { countCpu } from '../harness/cpu.js';
import { countOf, deliveryRate } from '../harness/email.js';
import { compare, timed } from '../harness/figures.js';
import { newKey, postEmails } from '../harness/load.js';
import { paperClient } from '../harness/paper.js';
import { letterTo, residents } from '../harness/samples.js';
import { SIDES } from '../harness/sides.js';

/** Gives `run` each side's warmed-up API in turn, on emptied tables. */
async function againstApis(rig, title, { pairs }, units, run) {
  const sides = {};
  for (const [side, tables] of Object.entries(SIDES)) {
    const api = await rig[side]('api');
    const post = (options) => postEmails(api.url, rig.account.apiKey, options);
    await post({ connections: 64, count: 10_000 });
    sides[side] = async () => {
      await rig.clear();
      return run({ api, post, side, ...tables });
    };
  }
  await compare(title, pairs, units, sides);
}

const accepting = (title, connections) => (rig, options) =>
  againstApis(
    rig,
    title,
    options,
    { rate: '/s', p50: 'ms', p99: 'ms' },
    async ({ api, post, stored, queue }) => {
      const cpu = countCpu(rig, { API: api.child.pid });
      const result = await post({ connections, seconds: options.seconds });
      result.cpu = cpu(result.count);
      assert.equal(await countOf(rig, stored), result.count);
      // Sendonce would carry on without Redis, and must not be timed doing so.
      assert.ok((await rig.stack.redis.command('DBSIZE')) > result.count);
      assert.ok((await rig.stack.redis.command('LLEN', `bull:${queue}:wait`)) > 0);
      return result;
    },
  );

export const accept = accepting('Accept: 2 kB, new keys, 64 connections', 64);
export const single = accepting('Accept: one connection', 1);

export const replay = (rig, options) =>
  againstApis(
    rig,
    'Replay: 64 connections',
    options,
    { rate: '/s', p99: 'ms' },
    async ({ post, stored }) => {
      const keys = Array.from({ length: 2000 }, newKey);
      let next = 0;
      const nextKey = () => keys[next++ % keys.length];
      const ids = new Map();
      await post({
        connections: 64,
        count: keys.length,
        nextKey,
        onAnswer: (key, id) => ids.set(key, id),
      });
      const onAnswer = (key, id) => assert.equal(id, ids.get(key));
      const result = await post({ connections: 64, seconds: options.seconds, nextKey, onAnswer });
      assert.equal(await countOf(rig, stored), keys.length);
      return result;
    },
  );

export function deliver(rig, options) {
  const count = options.seconds * 3000;
  const title = `Deliver: a backlog of ${count}, 20 connections`;
  return againstApis(rig, title, options, { rate: '/s' }, async ({ post, side, sent }) => {
    await post({ connections: 64, count });
    const worker = await rig[side]('worker');
    const cpu = countCpu(rig, { worker: worker.child.pid });
    const result = await deliveryRate(rig, count);
    result.cpu = cpu(count);
    await until(async () => (await countOf(rig, sent)) === count);
    await worker.stop();
    assert.equal(rig.sink.count, count);
    assert.ok(rig.sink.connections <= 20);
    return result;
  });
}

export async function print(rig, { pairs }) {
  const count = 10_000;
  const paper = paperClient(rig, await rig.sendonce('api'));
  const [template, listId] = [await paper.template(), await paper.importList(count)];
  const letters = residents(count).map(({ name, addressLine1, city, state, postalCode }) => ({
    sender: 'Example Supply\n9 Mill Road\nNorwich VT 05055',
    address: `${name}\n${addressLine1}\n${city} ${state} ${postalCode}`,
    body: letterTo(name),
    url: `https://mail.example.test/q/${randomBytes(16).toString('base64url')}`,
  }));

  await compare(
    `Print: ${count} one-page letters, each with its own QR code, from a cold process`,
    pairs,
    { rate: '/s' },
    {
      async sendonce() {
        const worker = await rig.sendonce('worker');
        const [ms] = await timed(() => paper.print(template.id, listId));
        await worker.stop();
        paper.collect(count);
        return { rate: (count / ms) * 1000 };
      },
      async baseline() {
        const folder = mkdtempSync(join(rig.stack.folder, 'pdfkit-'));
        const { child, stop } = await rig.baseline('print');
        child.send({ letters, folder });
        const [ms, [{ pages }]] = await timed(() => once(child, 'message'));
        await stop();
        assert.equal(pages, count);
        rmSync(folder, { recursive: true });
        return { rate: (count / ms) * 1000 };
      },
    },
  );
}
