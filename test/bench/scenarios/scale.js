import { setPaused } from '../../../dist/libs/handover/index.js';
import { clone, ID } from '../harness/clone.js';
import { deliveryRate } from '../harness/email.js';
import { median, show, timed } from '../harness/figures.js';
import { postEmails } from '../harness/load.js';
import { withRig } from '../harness/rig.js';

const STORED = 5_000_000;
const BACKLOG = 1_000_000;
const PER_RUN = 15_000;

// Keys and addresses are spread as widely as real ones.
const ADDRESS = `ARRAY[md5(n::text) || '@example.com']`;

/** Bodies of sent mail are cut to a line to save disk. Nothing that is timed reads them. */
async function fill(rig) {
  const sent = [1, STORED - BACKLOG];
  const waiting = [STORED - BACKLOG + 1, STORED];
  const email = { id: ID, request_id: ID, envelope_to: ADDRESS, to: ADDRESS };
  await Promise.all([
    clone(rig, 'emails', sent, { ...email, html: 'NULL', text: `'Sent'` }).then(() =>
      clone(rig, 'emails', waiting, email),
    ),
    clone(rig, 'idempotency_keys', [1, STORED], {
      key: 'md5(n::text)::uuid::text',
      request_id: ID,
    }).then(() => clone(rig, 'handovers', sent, { id: ID })),
  ]);
  await rig.sql('VACUUM ANALYZE');
  return () =>
    clone(rig, 'handovers', waiting, {
      id: ID,
      state: `'queued'`,
      attempt: '0',
      mark: 'NULL',
      progress: 'NULL',
      history: `'[]'`,
    });
}

/** One account's API and worker, with the worker held back while emails are accepted. */
async function system(rig) {
  const api = await rig.sendonce('api');
  const pause = (paused) => setPaused({ query: rig.sql }, 'email', paused);
  await rig.sendonce('worker');
  return async () => {
    await pause(true);
    // The worst moment: after a checkpoint, Postgres logs the whole of each page that it first touches.
    await rig.sql('CHECKPOINT');
    const accept = await postEmails(api.url, rig.account.apiKey, {
      connections: 64,
      count: PER_RUN,
    });
    rig.sink.reset();
    await pause(false);
    const deliver = await deliveryRate(rig, PER_RUN);
    await pause(true);
    return { accept: accept.rate, deliver: deliver.rate };
  };
}

export const scale = (full, { pairs }) =>
  withRig(async (empty) => {
    const [runFull, runEmpty] = [await system(full), await system(empty)];
    await runFull();
    await runEmpty();
    for (const [table, where] of [
      ['emails'],
      ['idempotency_keys'],
      ['handovers', `WHERE state = 'sent'`],
    ]) {
      await full.sql(
        `CREATE TABLE sample_${table} AS SELECT * FROM ${table} ${where ?? ''} LIMIT 1`,
      );
    }
    const [ms, queueBacklog] = await timed(() => fill(full));
    console.log(`\nStored ${STORED} keys and emails in ${show(ms / 1000)} s`);

    const report = async (title) => {
      const runs = [];
      for (let pair = 0; pair < pairs; pair++) runs.push([await runFull(), await runEmpty()]);
      for (const work of ['accept', 'deliver']) {
        const [a, b] = [0, 1].map((side) => median(runs.map((run) => run[side][work])));
        const ratio = median(runs.map(([one, other]) => one[work] / other[work]));
        console.log(
          `  ${title}, ${work}: ${show(a)}/s against ${show(b)}/s on a new database: ${ratio.toFixed(2)}x`,
        );
      }
    };
    await report('No backlog');
    await queueBacklog();
    await report(`Backlog of ${BACKLOG}`);
  });
