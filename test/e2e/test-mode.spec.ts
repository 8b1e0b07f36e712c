import { createTransport } from 'nodemailer';
import { startStack, until } from '../support/index.js';
import { newAddress, newEmail, reaches, send } from '../support/mail.js';
import { manifestsIn, PaperClient, people, person } from '../support/paper.js';
import { startReceiver } from '../support/receiver.js';
import { describeTestKeyRoutes } from './test-key-routes.js';

let stack, live, tester;
beforeAll(async () => {
  stack = await startStack({ env: { ALLOW_PRIVATE_URLS: 'true', SMTP_INGRESS_PORT: '0' } });
});
afterAll(() => stack?.stop());
beforeEach(async () => {
  live = await stack.account();
  tester = await stack.testKey(live);
});

async function listen(account, ...events: string[]) {
  const receiver = await startReceiver(stack);
  const { body } = await account.post('/webhooks', { endpoint: receiver.url, events });
  return Object.assign(receiver, { id: body.id });
}

const asAdmin = () => ({ authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` });

async function consolePage(path: string) {
  const { status, text } = await stack.anonymous.get(`/admin/${path}`, { headers: asAdmin() });
  expect([path, status]).toEqual([path, 200]);
  return text;
}
const testMarksOn = async (path: string) =>
  (await consolePage(path)).match(/class="pill test"/g)?.length ?? 0;

describeTestKeyRoutes(() => stack);

describe('a test key', () => {
  test('is listed and revoked by a live key, and makes only test keys', async () => {
    const { body: child } = await tester.post('/api-keys', { name: 'child' });
    expect([tester.apiKey, child.token]).toEqual(Array(2).fill(expect.stringMatching(/^re_test_/)));
    const modesSeenBy = async (client) =>
      (await client.get('/api-keys')).body.data.map(({ mode }) => mode).sort();
    expect(await modesSeenBy(live)).toEqual(['live', 'test', 'test']);
    expect(await modesSeenBy(tester)).toEqual(['test', 'test']);
    expect(await testMarksOn(`accounts/${live.id}`)).toBe(2);
    expect((await live.delete(`/api-keys/${child.id}`)).status).toBe(200);
  });

  test('sends nothing over HTTP or SMTP, costs no quota, and has its own idempotency keys', async () => {
    live = await stack.account({ dailyQuota: 1 });
    tester = await stack.testKey(live);
    const to = newAddress();
    const first = await send(tester, { to }, { key: 'order-1' });
    expect((await send(tester, { to }, { key: 'order-1' })).id).toBe(first.id);
    const { port } = stack.apis[0].logs.find(({ msg }) => msg === 'smtp ready');
    const auth = { user: 'resend', pass: tester.apiKey };
    await createTransport({ host: '127.0.0.1', port, auth }).sendMail(newEmail({ to }));
    const { data } = (await tester.get('/emails')).body;
    expect(data).toHaveLength(2);
    for (const email of data) await reaches(tester, email, 'sent');

    const real = await send(live, { to }, { key: 'order-1' });
    await reaches(live, real, 'sent');
    expect(stack.smtp.to(to)).toHaveLength(1);
    expect((await live.get('/emails')).body.data).toMatchObject([{ id: real.id }]);
    expect(await testMarksOn(`emails?account=${live.id}`)).toBe(2);
    expect(await testMarksOn(`search?q=${to}`)).toBe(2);
    expect(await testMarksOn(`emails/${first.id}`)).toBe(1);
    expect(await testMarksOn(`emails/${real.id}`)).toBe(0);
  });

  test('can download what it attached, and the console shows its HTML', async () => {
    const attachments = [{ filename: 'a.txt', content: btoa('Enclosed') }];
    const { id } = await send(tester, { html: '<p>Shown</p>', attachments });
    const [{ download_url }] = (await tester.get(`/emails/${id}/attachments`)).body.data;
    expect(await (await fetch(download_url)).text()).toBe('Enclosed');
    expect(await consolePage(`emails/${id}/html`)).toContain('<p>Shown</p>');
  });

  test('has its own suppressions, and a retry stays test mail', async () => {
    const [ofLive, ofTest] = [newAddress(), newAddress()];
    await live.post('/suppressions', { email: ofLive });
    await tester.post('/suppressions', { email: ofTest });
    await reaches(tester, await send(tester, { to: ofLive }), 'sent');
    const held = await send(tester, { to: ofTest });
    const { attempt } = await reaches(tester, held, 'suppressed');
    expect(await consolePage('emails?state=failed')).toContain(held.id);
    await reaches(live, await send(live, { to: ofTest }), 'sent');

    await tester.delete(`/suppressions/${ofTest}`);
    await tester.post(`/emails/${held.id}/retry`, { attempt });
    await reaches(tester, held, 'sent');
    expect(stack.smtp.to(ofTest)).toHaveLength(1);
  });

  test('uses a live template until it has one of that alias, which live mail never uses', async () => {
    const publish = async (client, html) => {
      await client.post('/templates', { name: 'Welcome', alias: 'welcome', html });
      await client.post('/templates/welcome/publish');
    };
    const htmlFrom = async (client) => {
      const { id } = await send(client, { text: undefined, template: { id: 'welcome' } });
      return (await client.get(`/emails/${id}`)).body.html;
    };
    await publish(live, '<p>Live</p>');
    expect(await htmlFrom(tester)).toBe('<p>Live</p>');
    await publish(tester, '<p>Next</p>');
    expect([await htmlFrom(tester), await htmlFrom(live)]).toEqual(['<p>Next</p>', '<p>Live</p>']);
  });

  test("sends from its account's verified domain, and from no other account's", async () => {
    const name = `${live.id}.example.test`;
    await live.post('/domains', { name });
    await stack.sql(`UPDATE domains SET status = 'verified' WHERE name = $1`, [name]);
    await reaches(tester, await send(tester, { from: `a@${name}` }), 'sent');
    const stranger = await stack.testKey(await stack.account());
    expect((await stranger.post('/emails', newEmail({ from: `a@${name}` }))).status).toBe(403);
  });

  test('is reported, marked, to live webhooks only until there is a test one', async () => {
    const heardBy = (receiver) =>
      receiver.events('email.sent').map(({ data, test }) => [data.email_id, test]);
    const production = await listen(live, 'email.sent', 'suppression.added');
    await tester.post('/suppressions', { email: newAddress() });
    const first = await send(tester);
    await until(() => production.requests.length === 1);
    const { data: stored } = (await live.get(`/webhooks/${production.id}/events`)).body;
    expect(stored.map(({ type }) => type)).toEqual(['email.sent']);

    const staging = await listen(tester, 'email.sent');
    const [email, real] = [await send(tester), await send(live)];
    await until(() => staging.requests.length + production.requests.length === 3);
    expect(heardBy(staging)).toEqual([[email.id, true]]);
    expect(heardBy(production)).toEqual([
      [first.id, true],
      [real.id, undefined],
    ]);
  });

  test('erases test mail and its events, and a live key erases both kinds', async () => {
    const heard = [await listen(live, 'email.sent'), await listen(tester, 'email.sent')];
    const [ann, bob] = [newAddress(), newAddress()];
    for (const to of [ann, bob]) for (const client of [live, tester]) await send(client, { to });
    await until(() => heard.every(({ requests }) => requests.length === 2));
    const eventsNaming = (address) =>
      stack.sql(
        `SELECT payload::jsonb -> 'test' AS test FROM webhook_events WHERE strpos(payload, $1) > 0`,
        [address],
      );

    expect((await tester.post('/api/v1/erasures', { email: ann })).body.data.emails).toBe(1);
    expect(await eventsNaming(ann)).toEqual([{ test: null }]);
    expect((await live.post('/api/v1/erasures', { email: bob })).body.data.emails).toBe(2);
    expect(await eventsNaming(bob)).toEqual([]);
  });

  test('renders a campaign from a live template, and no retry brings it to the carrier', async () => {
    const paper = new PaperClient(tester);
    const templateId = await new PaperClient(live).template();
    await live.post('/api/v1/do-not-mail', person(1));
    await tester.post('/api/v1/do-not-mail', person(2));
    const tomorrow = new Date(Date.now() + 86_400_000);
    const campaign = await paper.campaign(people(3), { templateId, sendAt: tomorrow });
    await paper.post(`campaigns/${campaign.id}/cancel`);
    await stack.sql('UPDATE campaigns SET send_at = NULL WHERE id = $1', [campaign.id]);
    await paper.post(`campaigns/${campaign.id}/retry`);
    expect(await paper.finished(campaign)).toMatchObject({ status: 'completed' });

    const letters = await paper.letters(campaign, 'status=sent');
    expect(letters.map(({ recipient }) => recipient.name)).toEqual(['Reader 1', 'Reader 3']);
    expect((await tester.get(`/api/v1/letters/${letters[0].id}/pdf`)).text).toMatch(/^%PDF/);
    expect(manifestsIn(stack.printFolder, campaign)).toEqual([]);
    expect(await testMarksOn(`campaigns/${campaign.id}`)).toBe(1);
    expect(await testMarksOn(`letters/${letters[0].id}`)).toBe(1);
    expect(await testMarksOn('campaigns')).toBe(1);
  });

  test('has its letters fail where live ones would', async () => {
    const paper = new PaperClient(tester);
    const templateId = await paper.template({ body: 'You owe {{ owed | money: "USD" }}.' });
    const owing = (owed, n) => person(n, { fields: { owed } });
    const campaign = await paper.campaign([12, 'much'].map(owing), { templateId });
    expect((await paper.finished(campaign)).letters).toMatchObject({ sent: 1, failed: 1 });
  });
});

describe.each(['live', 'test'])("Resend's test addresses, under a %s key", (mode) => {
  const client = () => (mode === 'live' ? live : tester);
  const atRelay = () =>
    stack.smtp.messages.flatMap(({ to }) => to).filter((to) => /resend/i.test(to));

  test('each give their event, again and again', async () => {
    const heard = await listen(client(), 'email.delivered', 'email.bounced', 'email.complained');
    await client().post('/suppressions', { email: 'delivered@resend.dev' });
    for (const spell of [(name) => name, (name) => name, (name) => `${name.toUpperCase()}+a.b`]) {
      await Promise.all(
        ['delivered', 'bounced', 'complained'].map(async (event) =>
          reaches(client(), await send(client(), { to: `T <${spell(event)}@Resend.dev>` }), event),
        ),
      );
    }
    await until(() => heard.events('email.delivered').length === 6 && heard.requests.length === 12);
    expect(heard.events('email.bounced')).toMatchObject(
      Array(3).fill({ data: { bounce: { type: 'Permanent' } } }),
    );
    expect((await client().get('/suppressions')).body.data).toHaveLength(1);
    expect(atRelay()).toEqual([]);
  });

  test('include one that is always suppressed', async () => {
    const heard = await listen(client(), 'email.suppressed');
    const real = newAddress();
    await reaches(client(), await send(client(), { to: 'suppressed@resend.dev' }), 'suppressed');
    const mixed = await send(client(), { to: real, bcc: 'Suppressed+1@Resend.dev' });
    await until(() => heard.requests.length === 2);
    const { recipients } = (await client().get(`/emails/${mixed.id}`)).body;
    expect(recipients.map(({ status }) => status)).toEqual(['sent', 'suppressed']);
    expect(atRelay()).toEqual([]);
  });

  test('are left out of the envelope beside real recipients, also on a retry', async () => {
    const real = newAddress();
    const to = ['bounced@resend.dev', real];
    const email = await send(client(), {
      to,
      cc: 'delivered@resend.dev',
      bcc: 'complained+1@resend.dev',
    });
    const settled = (attempt) =>
      until(async () => {
        const { body } = await client().get(`/emails/${email.id}`);
        const statuses = body.recipients.map(({ status }) => status).join();
        return statuses === 'bounced,sent,delivered,complained' && body.attempt > attempt && body;
      });
    const { attempt } = await settled(0);
    expect((await client().post(`/emails/${email.id}/retry`, { attempt })).body.retried).toBe(true);
    await settled(attempt);
    expect(stack.smtp.to(real)).toHaveLength(mode === 'live' ? 1 : 0);
    expect(atRelay()).toEqual([]);
  });
});

test("Bull Board's test queues neither pause nor resume live mail", async () => {
  const press = (path: string) =>
    stack.anonymous.request('PUT', `/admin/queues/api/queues/${path}`, { headers: asAdmin() });
  const paused = async () =>
    (await stack.sql('SELECT channel FROM paused_channels')).map(({ channel }) => channel).sort();

  const refused = await press('test-email/pause');
  expect([refused.status, await paused()]).toEqual([422, []]);
  expect(refused.text).toContain('It follows email');
  expect((await press('pause')).status).toBe(200);
  expect((await press('test-print/resume')).status).toBe(422);
  expect(await paused()).toEqual(['email', 'print', 'webhook']);
  expect([(await press('resume')).status, await paused()]).toEqual([200, []]);
});

test('Postgres refuses to put test mail in a live channel', async () => {
  const { id } = await send(tester, { scheduled_at: 'in 1 day' });
  await expect(
    stack.sql(`UPDATE handovers SET channel = 'email' WHERE id = $1`, [id]),
  ).rejects.toThrow('no_test_mail_in_live_channels');
});

test('a worker with no relay or carrier sends test mail, and counts none of it as live', async () => {
  await stack.workers[0].restart({ SMTP_URL: undefined, PRINT_URL: undefined });
  const liveCounts = () =>
    stack.sql(`SELECT name, count FROM tallies WHERE name NOT LIKE 'test-%' ORDER BY name, hour`);
  const real = await send(live);
  const email = await send(tester, {}, { key: 'twice' });
  await reaches(tester, email, 'sent');
  await stack.sql('DELETE FROM tallies');

  await send(tester, {}, { key: 'twice' });
  await reaches(tester, await send(tester), 'sent');
  const paper = new PaperClient(tester);
  expect((await paper.finished(await paper.campaign(people(1)))).status).toBe('completed');
  const counted = `SELECT FROM tallies WHERE name IN ('test-print.sent', 'test-replay')`;
  await until(async () => (await stack.sql(counted)).length === 2);
  expect(await liveCounts()).toEqual([]);
  await reaches(live, real, 'queued');
});

test('an email that keeps bouncing is retried until it has 1,000 earlier copies', async () => {
  const [to, cc, bcc] = ['to', 'cc', 'bcc'].map((field) =>
    Array.from({ length: 50 }, (_, n) => `bounced+${field}${n}@resend.dev`),
  );
  const { id } = (await tester.post('/emails', newEmail({ to, cc, bcc }))).body;
  const answers = [];
  for (let attempt = 1; attempt <= 8; attempt++) {
    await until(async () => {
      const { body } = await tester.get(`/emails/${id}`);
      return body.attempt === attempt && body.last_event === 'bounced';
    });
    const { status, body } = await tester.post(`/emails/${id}/retry`, { attempt });
    answers.push(body.retried ?? status);
  }
  expect(answers).toEqual([...Array(7).fill(true), 422]);
});
