import assert from 'node:assert/strict';
import { createTransport } from 'nodemailer';
import {
  BOUNCE_DOMAIN,
  dsn,
  FEEDBACK_PASSWORD,
  postEvents,
  postMail,
  sendgridEvent,
} from '../../support/feedback.js';
import { freePort, until } from '../../support/index.js';
import { countOf } from '../harness/email.js';
import { show, time } from '../harness/figures.js';
import { get } from '../harness/get.js';
import { postEach, postEmails } from '../harness/load.js';

const EMAILS = 27_000;
const NO_USER = '550 5.1.1 No such user';
/** What a mail server sends back of a message with a large attachment. */
const RETURNED = `${'A'.repeat(76)}\r\n`.repeat(64_000);
const SENDGRID = {
  path: '/feedback/sendgrid',
  status: 200,
  authorization: `Basic ${btoa(`any:${FEEDBACK_PASSWORD}`)}`,
  answerHas: '"reports":1',
};

/** Reports on sent emails, from the request to the answer that follows the commit. Each email gets one. */
export async function feedback(rig) {
  console.log('\nFeedback');
  const { stack } = rig;
  const port = await freePort();
  const env = { BOUNCE_DOMAIN, FEEDBACK_PASSWORD, SMTP_URL: `${stack.smtp.url}?provider=sendgrid` };
  const api = await rig.sendonce('api', { ...env, SMTP_FEEDBACK_PORT: port });
  await rig.sendonce('worker', env);
  await postEmails(api.url, rig.account.apiKey, { connections: 64, count: EMAILS });
  await until(async () => Number(await countOf(rig, `handovers WHERE state = 'sent'`)) === EMAILS, {
    timeout: 120_000,
    interval: 250,
  });

  const expected = { sent: EMAILS, delivered: 0, bounced: 0 };
  const take = (count, outcome) => {
    expected.sent -= count;
    expected[outcome] += count;
    return stack.smtp.messages.splice(0, count);
  };
  const events = (count, outcome) => async () => {
    const [event, more] = outcome === 'bounced' ? ['bounce', { reason: NO_USER }] : [outcome];
    const body = take(count, outcome).map((copy) => sendgridEvent(copy, event, more));
    assert.deepEqual((await postEvents(stack, body, { api })).body, { reports: count });
  };
  const bounce = (send, returned) => {
    const [{ from, to }] = take(1, 'bounced');
    const report = dsn(to[0], 'failed', '5.1.1', NO_USER);
    const part = `--part\r\nContent-Type: message/rfc822\r\n\r\nSubject: Report\r\n\r\n${returned}`;
    return send(from, returned ? report.replace('--part--', `${part}--part--`) : report);
  };
  const pipe = async (to, raw) =>
    assert.deepEqual((await postMail(stack, to, raw, { api })).body, { reports: 1 });
  const smtp = createTransport({ host: '127.0.0.1', port, pool: true, maxConnections: 10 });
  const mail = (to, raw) => smtp.sendMail({ envelope: { from: '', to }, raw });
  const timeMany = (title, count, connections, work, reportsEach = 1) => {
    const inTurn = async () => {
      for (let n = 0; n < count / connections; n++) await work();
    };
    const all = () => Promise.all(Array.from({ length: connections }, inTurn));
    return time(title, 1, all, count * reportsEach);
  };

  const [one, thousand] = [events(1, 'delivered'), events(1000, 'delivered')];
  await time('Webhook: 1 event', 50, one);
  const postSingly = () => {
    const bodies = take(5000, 'delivered').map((copy) =>
      JSON.stringify([sendgridEvent(copy, 'delivered')]),
    );
    const route = { ...SENDGRID, bodyFor: (_key, index) => bodies[index] };
    return postEach(api.url, undefined, route, { connections: 20, count: bodies.length });
  };
  for (const when of ['in a new process', 'once it is warm']) {
    const { rate } = await postSingly();
    console.log(`  Webhook: 5,000 posts of 1, on 20 connections, ${when}: ${show(rate)}/s`);
  }
  await time('Webhook: 1,000 deliveries in a post', 3, thousand, 1000);
  await time('Webhook: 1,000 bounces in a post', 3, events(1000, 'bounced'), 1000);
  await timeMany('Webhook: 8 posts of 1,000, on 4 connections', 8, 4, thousand, 1000);
  for (const [name, send] of Object.entries({ Pipe: pipe, SMTP: mail })) {
    await time(`${name}: 1 bounce`, 50, () => bounce(send));
    await time(`${name}: 1 bounce that returns 5 MB`, 5, () => bounce(send, RETURNED));
    await timeMany(`${name}: 1,000 bounces, on 10 connections`, 1000, 10, () => bounce(send));
  }
  smtp.close();

  assert.deepEqual(await countLastEvents(rig, api), expected);
  assert.equal(Number(await countOf(rig, 'suppressions')), expected.bounced);
}

async function countLastEvents(rig, api) {
  const counts = {};
  for (let after = ''; ;) {
    const { data, has_more } = (await get(rig, api, `/emails?limit=100${after}`)).body;
    for (const { last_event } of data) counts[last_event] = (counts[last_event] ?? 0) + 1;
    if (!has_more) return counts;
    after = `&after=${data.at(-1).id}`;
  }
}
