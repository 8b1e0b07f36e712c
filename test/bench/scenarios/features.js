import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createTransport } from 'nodemailer';
import { Resend } from 'resend';
import { freePort, until } from '../../support/index.js';
import { dataOf } from '../../support/sdk.js';
import { show, time } from '../harness/figures.js';
import { get } from '../harness/get.js';
import { newKey, postEmails } from '../harness/load.js';
import { paperClient } from '../harness/paper.js';
import { emailTo, residents } from '../harness/samples.js';

const someone = () => emailTo(`${newKey()}@example.com`);

/** Each feature once, through the interface that users call. Medians, on small and large inputs. */
export async function features(rig) {
  console.log('\nFeatures');
  const smtpPort = await freePort();
  await time('API start and stop', 3, async () => (await rig.sendonce('api')).stop());
  await time('sendonce accounts list', 3, async () =>
    assert.equal((await rig.stack.cli('accounts', 'list')).code, 0),
  );
  const api = await rig.sendonce('api', { SMTP_INGRESS_PORT: smtpPort });
  await rig.sendonce('worker');
  const resend = new Resend(rig.account.apiKey, { baseUrl: api.url });
  const arriving = (count, send) => async () => {
    const goal = rig.sink.count + count;
    await send();
    await until(() => rig.sink.count >= goal, { interval: 1, timeout: 120_000 });
  };
  const stream = arriving(5000, () =>
    postEmails(api.url, rig.account.apiKey, { connections: 64, count: 5000 }),
  );

  await emailFeatures({ rig, resend, arriving, stream, smtpPort });
  await paperFeatures(rig, api);
  await reads(rig, api, resend);
}

async function emailFeatures({ rig, resend, arriving, stream, smtpPort }) {
  const send = (fields) =>
    arriving(1, () => dataOf(resend.emails.send({ ...someone(), ...fields })));
  await time('5,000 emails, to the relay', 3, stream);
  await time('SDK: one email, to the relay', 50, send({}));
  await time(
    'SDK: 300 kB of HTML with derived text, to the relay',
    10,
    send({ html: someone().html.repeat(250), text: undefined }),
  );
  await time(
    'SDK: batch of 100, to the relay',
    10,
    arriving(100, () => dataOf(resend.batch.send(Array.from({ length: 100 }, someone)))),
  );
  for (const [size, bytes, runs] of [
    ['100 kB', 1e5, 20],
    ['25 MB', 25e6, 3],
  ]) {
    const attachments = [
      { filename: 'report.pdf', content: randomBytes(bytes).toString('base64') },
    ];
    await time(`SDK: ${size} attachment, to the relay`, runs, send({ attachments }));
  }
  const variables = [{ key: 'BUYER', type: 'string' }];
  const { id } = await dataOf(
    resend.templates.create({ name: 'Shipped', html: `{{{BUYER}}} ${someone().html}`, variables }),
  );
  await dataOf(resend.templates.publish(id));
  await time(
    'SDK: template, to the relay',
    50,
    send({ html: undefined, text: undefined, template: { id, variables: { BUYER: 'Resident' } } }),
  );

  const auth = { user: 'sendonce', pass: rig.account.apiKey };
  const smtp = createTransport({
    host: '127.0.0.1',
    port: smtpPort,
    auth,
    pool: true,
    maxConnections: 20,
    maxMessages: Infinity,
  });
  const submit = (count, fields) =>
    arriving(count, () =>
      Promise.all(Array.from({ length: count }, () => smtp.sendMail({ ...someone(), ...fields }))),
    );
  await time('SMTP in: one email, to the relay', 50, submit(1));
  await time('SMTP in: 1,000 on 20 connections, to the relay', 3, submit(1000));
  await time(
    'SMTP in: 25 MB attachment, to the relay',
    3,
    submit(1, { attachments: [{ content: randomBytes(25e6) }] }),
  );
  smtp.close();

  let events = 0;
  const receiver = createServer((request, response) =>
    request.resume().on('end', () => response.end(String(++events))),
  );
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const hook = await dataOf(
    resend.webhooks.create({
      endpoint: `http://127.0.0.1:${receiver.address().port}`,
      events: ['email.sent'],
    }),
  );
  await time('5,000 emails, to the relay and their webhooks', 3, async () => {
    const goal = events + 5000;
    await stream();
    await until(() => events >= goal, { timeout: 120_000 });
  });
  await dataOf(resend.webhooks.remove(hook.id));
  receiver.close();

  const domain = await dataOf(resend.domains.create({ name: 'example.com' }));
  // The tests cover verifying through DNS; only the signing is timed here.
  await rig.sql(`UPDATE domains SET status = 'verified' WHERE id = $1`, [domain.id]);
  await time('5,000 emails signed with DKIM, to the relay', 3, stream);
}

async function paperFeatures(rig, api) {
  const paper = paperClient(rig, api);
  const { id: templateId } = await paper.template();
  for (const [count, runs] of [
    [50, 5],
    [20_000, 1],
  ]) {
    let listId;
    await time(
      `Import of ${show(count)} rows`,
      runs,
      async () => (listId = await paper.importList(count)),
    );
    await time(`Preview of ${show(count)} letters`, runs, () =>
      paper.create('/campaigns/preview', { name: 'Offer', templateId, listId }),
    );
    await time(`Campaign of ${show(count)} letters, to completed`, runs, () =>
      paper.print(templateId, listId),
    );
  }
  await time('Campaign with 1,000 inline recipients, to the answer', 3, () =>
    paper.create('/campaigns', {
      name: 'Inline',
      templateId,
      recipients: residents(1000),
      sendAt: new Date(Date.now() + 3_600_000),
    }),
  );
  await time('Proof', 10, () => get(rig, api, `/api/v1/templates/${templateId}/proof`));
}

async function reads(rig, api, resend) {
  await time('SDK: list 100 emails', 20, () => dataOf(resend.emails.list({ limit: 100 })));
  const [address] = rig.sink.arrivals.keys();
  const paths = {
    'List campaigns': '/api/v1/campaigns',
    'Console: overview': '/admin',
    'Console: emails': '/admin/emails',
    'Console: search by address': `/admin/search?q=${address}`,
    Metrics: '/metrics',
  };
  for (const [title, path] of Object.entries(paths))
    await time(title, 10, () => get(rig, api, path));
}
