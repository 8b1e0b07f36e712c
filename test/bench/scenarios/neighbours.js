import { fork } from 'node:child_process';
import { once } from 'node:events';
import { familyOf, signalAll } from '../../support/index.js';
import { percentile, show } from '../harness/figures.js';
import { peaksOf, watchMemory } from '../harness/memory.js';
import { CARELESS_WORK, WITH_COLD_B } from '../neighbours/careless-work.js';
import { steadyAccount, steadySender } from '../neighbours/steady-sender.js';

const SECONDS = 12;
/** Single letters are not left to gather, so that all of their wait is the neighbour's doing. */
const SETTINGS = { NODE_OPTIONS: '--max-old-space-size=512', LETTER_WAIT_SECONDS: '0' };
/** The heap's cap does not cover buffers or a renderer's native memory. */
const MAX_RESIDENT_MB = 768;
const MAX_WAIT_MS = { email: 2000, letter: 10_000, other: 10_000 };

async function startCarelessClient(rig, title, api) {
  const { apiKey } = await rig.stack.account();
  const program = new URL('../neighbours/careless-client.js', import.meta.url);
  const child = fork(program, [title, api.url, apiKey]);
  const answers = {};
  const [first] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (first !== 'started') throw new Error(`Could not prepare: ${title}`);
  child.on('message', (answer) => (answers[answer] = (answers[answer] ?? 0) + 1));
  return { child, answers };
}

/** Prints what B met while A did one thing, on new processes, and gives the goals that were missed. */
async function measure(rig, title, b) {
  const [api, worker] = await Promise.all(
    ['api', 'worker'].map((role) => rig.sendonce(role, SETTINGS)),
  );
  const processes = { api, worker };
  const sendSteadily = await steadySender(rig, api, { ...b, isCold: title.endsWith(WITH_COLD_B) });
  const memory = watchMemory(processes, 250);
  const careless = await startCarelessClient(rig, title, api);
  const { waits, failures } = await sendSteadily(SECONDS);

  const missed = failures.length > 0 ? [`B failed ${failures.length} times: ${failures[0]}`] : [];
  const answers = Object.entries(careless.answers).map(([answer, count]) => `${count} x ${answer}`);
  console.log(`\n${title}${answers.length > 0 ? ` (answered ${answers.join(', ')})` : ''}`);
  for (const [kind, values] of Object.entries(waits).filter(([, { length }]) => length > 0)) {
    const [p99, worst] = [99, 100].map((rank) => percentile(values, rank));
    console.log(`  B's ${kind}: p99 ${show(p99)} ms, worst ${show(worst)} ms of ${values.length}`);
    if (worst > MAX_WAIT_MS[kind]) missed.push(`B's ${kind} took over ${MAX_WAIT_MS[kind]} ms`);
  }
  for (const [role, samples] of memory()) {
    const { single, together } = peaksOf(samples);
    console.log(`  ${role}: peak ${show(single)} MB, ${show(together)} MB with its renderers`);
    if (single > MAX_RESIDENT_MB) missed.push(`A process passed ${MAX_RESIDENT_MB} MB`);
    const { exitCode, signalCode } = processes[role].child;
    if (exitCode !== null || signalCode !== null) missed.push(`The ${role} died`);
  }
  for (const goal of missed) console.log(`  MISSED: ${goal}`);

  // Killed, as a clean stop would wait for A's work.
  const running = [careless, api, worker].filter(({ child }) => child.connected);
  const family = running.flatMap(({ child }) => familyOf(child.pid));
  signalAll(family, 'SIGKILL');
  await Promise.all([api.stop(), worker.stop()]);
  await rig.clear();
  return missed;
}

export async function neighbours(rig, { only }) {
  const b = await steadyAccount(rig);
  for (const title of Object.keys(CARELESS_WORK).filter((title) => title.includes(only))) {
    if ((await measure(rig, title, b)).length > 0) process.exitCode = 1;
  }
}
