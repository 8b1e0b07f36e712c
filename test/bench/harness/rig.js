import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, startStack } from '../../support/index.js';
import { baselineProgram } from './baseline.js';
import { residentMegabytes } from './memory.js';
import { startSink } from './sink.js';

const BASELINE_SETTINGS = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => name.startsWith('BASELINE_')),
);

/** One durable Postgres, one Redis and one SMTP sink, which both sides use in turn. */
export async function withRig(work, env = {}) {
  const sink = await startSink();
  const stack = await startStack({ apis: 0, workers: 0, ownPostgres: true });
  stack.defer(() => sink.close());
  try {
    const settings = {
      ...stack.env,
      SMTP_URL: sink.url,
      PORT: '0',
      PUBLIC_URL: 'https://mail.example.test',
      ...env,
    };
    const start = (program, args, more) =>
      startProcess(stack, program, args, { ...settings, ...more });
    return await work({
      stack,
      sink,
      sql: (text, values) => stack.sql(text, values),
      account: await stack.account(),
      sendonce: (role, more) => start(BIN, [role], more),
      baseline: (name, more) => start(baselineProgram(name), [], { ...BASELINE_SETTINGS, ...more }),
      /** So that neither side inherits the other's rows, jobs or pending checkpoint. */
      async clear() {
        await stack.redis.command('FLUSHALL');
        await stack.sql(
          'TRUNCATE idempotency_keys, replays, emails, handovers, letters, letter_words, unindexed_campaigns, webhook_bundles, webhook_events, webhook_attempts, suppressions CASCADE',
        );
        await stack.sql(
          'DO $$ BEGIN TRUNCATE baseline_mail; EXCEPTION WHEN undefined_table THEN END $$',
        );
        await stack.sql('CHECKPOINT');
        sink.reset();
      },
    });
  } finally {
    await stack.stop();
  }
}

/** Logs go to a file, as in production: reading them here would take CPU from what is measured. */
async function startProcess(stack, program, args, env) {
  const logFile = join(stack.folder, `${performance.now()}.log`);
  const log = openSync(logFile, 'w');
  const profile = process.env.BENCH_PROFILE_DIR;
  const child = fork(program, args, {
    env,
    stdio: ['ignore', log, log, 'ipc'],
    execArgv: profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [],
  });
  closeSync(log);
  const ended = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await ended;
  };
  stack.defer(stop);
  const [ready] = await Promise.race([once(child, 'message'), ended]);
  if (child.exitCode !== null)
    throw new Error(`${program} did not start:\n${readFileSync(logFile)}`);
  return { url: ready.url, child, stop, megabytes: () => residentMegabytes(child.pid) };
}
