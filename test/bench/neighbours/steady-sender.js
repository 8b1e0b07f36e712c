import { setTimeout as sleep } from 'node:timers/promises';
import { Client, request } from 'undici';
import { until } from '../../support/index.js';
import { person, RETURN_ADDRESS } from '../../support/paper.js';
import { formOf, samplePdf } from '../../support/sample-pdfs.js';
import { timed } from '../harness/figures.js';
import { newKey } from '../harness/load.js';
import { paperClient } from '../harness/paper.js';
import { emailTo } from '../harness/samples.js';

const GIVE_UP_MS = 30_000;
const ONE_MB = '<p>One of many lines.</p>\n'.repeat(40_000);

async function giveUp() {
  await sleep(GIVE_UP_MS, undefined, { ref: false });
  throw new Error(`Not done after ${GIVE_UP_MS} ms`);
}

/** Account B and its template, saved through an API process of its own so that no renderer is left running. */
export async function steadyAccount({ stack, sendonce }) {
  const [account, api] = await Promise.all([stack.account(), sendonce('api')]);
  const template = await paperClient({ account, stack }, api).template().finally(api.stop);
  return { account, template };
}

/**
 * Account B. It starts each kind of work on a fixed beat, without waiting for the last, so that a
 * stall counts against everything that it delays. It never retries: a refusal is a failure.
 * Unless it `isCold`, it does each kind once beforehand.
 */
export async function steadySender({ stack, sink }, api, { account, template, isCold }) {
  const paper = paperClient({ account, stack }, api);

  const succeed = async (request) => {
    const { status, text } = await request;
    if (status !== 200) throw new Error(`${status} ${text}`);
  };
  const onOpenConnection = (body, key) => account.post('/emails', body, { api, key });
  // As curl and PHP send.
  const onNewConnection = async (body) => {
    const answer = await request(`${api.url}/emails`, {
      method: 'POST',
      headers: { authorization: `Bearer ${account.apiKey}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      dispatcher: new Client(api.url, { pipelining: 0 }),
    });
    return { status: answer.statusCode, text: await answer.body.text() };
  };
  const email = async (more, post = onOpenConnection) => {
    const to = `${newKey()}@example.com`;
    await succeed(post({ ...emailTo(to), ...more }, to));
    await until(() => sink.arrivals.has(to), { interval: 5, timeout: GIVE_UP_MS });
  };
  const letter = async () => {
    const campaign = { name: 'Notice', templateId: template.id, recipients: [person(1)] };
    const { id } = await paper.create('/campaigns', campaign);
    const isPrinted = async () =>
      (await account.get(`/api/v1/campaigns/${id}`, { api })).body.data.status === 'completed';
    await until(isPrinted, { interval: 50, timeout: GIVE_UP_MS });
  };
  const single = async (body) => {
    const { id } = await paper.create('/letters', body);
    const isSent = async () =>
      (await account.get(`/api/v1/letters/${id}`, { api })).body.data.status === 'sent';
    await until(isSent, { interval: 200, timeout: GIVE_UP_MS });
  };
  const withPdf = { to: person(1), returnAddress: RETURN_ADDRESS, file: samplePdf(['Invoice']) };
  const beats = [
    ['email', 100, email],
    ['email', 100, () => email({}, onNewConnection)],
    ['email', 2000, () => email({ html: ONE_MB })],
    ['letter', 1000, letter],
    ['letter', 2000, () => single({ to: person(1), templateId: template.id })],
    ['letter', 4000, () => single(formOf(withPdf))],
    ['other', 1000, () => succeed(stack.anonymous.get('/health', { api }))],
    ['other', 2000, paper.template],
    ['other', 2000, () => paper.importList(50)],
  ];
  if (!isCold) await Promise.all(beats.map(([, , work]) => work()));

  return async function run(seconds) {
    const waits = { email: [], letter: [], other: [] };
    const failures = [];
    const attempt = ([kind, , work]) =>
      timed(() => Promise.race([work(), giveUp()])).then(
        ([ms]) => waits[kind].push(ms),
        (error) => failures.push(`${kind}: ${error.message}`),
      );
    const starts = beats.flatMap((beat) =>
      Array.from({ length: Math.ceil((seconds * 1000) / beat[1]) }, (_, n) =>
        sleep(n * beat[1]).then(() => attempt(beat)),
      ),
    );
    await Promise.all(starts);
    return { waits, failures };
  };
}
