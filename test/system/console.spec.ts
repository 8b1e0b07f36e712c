import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createTransport } from 'nodemailer';
import { launchBrowser, openConsole } from '../support/browser.js';
import { startStack, until } from '../support/index.js';
import { newAddress, reaches, send } from '../support/mail.js';
import { manifestsIn, namesIn, PaperClient, people, person } from '../support/paper.js';

const MARKUP = '<img src=x onerror=alert(1)>"{{ 1 }}';
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

let stack, browser, page, account, paper, elsewhere;
const faults = [];

/** Another site: it counts connections, and serves whatever page a test gives it. */
async function startElsewhere() {
  const site: any = { connections: 0, page: '' };
  const server = createServer((_, answer) =>
    answer.setHeader('content-type', 'text/html').end(site.page),
  );
  server.on('connection', () => site.connections++);
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  stack.defer(() => server.close().closeAllConnections());
  return Object.assign(site, { url: `http://127.0.0.1:${(server.address() as any).port}` });
}

beforeAll(async () => {
  [stack, browser] = await Promise.all([startStack({ proxy: ['postgres'] }), launchBrowser()]);
  elsewhere = await startElsewhere();
  account = await stack.account({ name: `Shop ${MARKUP}` });
  paper = new PaperClient(account);
  page = await openConsole(browser, stack);
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => faults.push(error.message));
});
afterAll(() => Promise.all([browser?.close(), stack?.stop()]));
afterEach(() => expect(faults.splice(0)).toEqual([]));

const button = (name, within = page) => within.getByRole('button', { name, exact: true });
const link = (name) => page.getByRole('link', { name, exact: true });
const shows = (text, selector = 'main') =>
  page.locator(selector, { hasText: text }).first().waitFor();
const timeline = () => page.locator('.timeline strong').allInnerTexts();
const paused = () => stack.sql('SELECT channel FROM paused_channels');

async function search(text) {
  await page.goto('/admin/accounts');
  await page.keyboard.press('/');
  await page.keyboard.type(text);
  await page.keyboard.press('Enter');
  await page.waitForURL((url) => url.pathname !== '/admin/accounts');
}

async function whilePrintIsPaused(work) {
  await page.goto('/admin');
  await button('Pause print').click();
  await button('Resume print').waitFor();
  await work();
  await stack.sql('DELETE FROM paused_channels');
}

test('logging in by keyboard leads to the page that was asked for, and logging out ends it', async () => {
  const visitor = await browser.newPage({ baseURL: stack.url });
  await visitor.goto('/admin/decisions');
  for (const password of ['wrong', stack.adminPassword]) {
    await visitor.getByLabel('Admin password').fill(password);
    await visitor.keyboard.press('Enter');
    await visitor
      .getByText(password === 'wrong' ? 'not the admin password' : 'Nothing to decide')
      .waitFor();
  }
  await button('Log out', visitor).click();
  await visitor.waitForURL('/admin/login');
  await visitor.goto('/admin');
  expect(visitor.url()).toContain('/admin/login');
  await visitor.close();
});

test('a key, an id and an address each lead to what happened', async () => {
  const to = newAddress();
  const request = [{ to, cc: 'Copy@example.test', subject: MARKUP }, { key: 'order-1' }] as const;
  await page.goto('/admin/emails');
  await shows('No emails yet');
  stack.smtp.once('dot', '451 Come back later');
  const email = await send(account, ...request);
  await link(MARKUP).waitFor();
  await reaches(account, email, 'sent');
  await send(account, ...request);
  await send(account, ...request);
  await send(account, { to }, request[1]);

  await page.goto('/admin');
  await shows(/Duplicates prevented\s+3 1 with a different body/, '.figures');
  await shows(/Sent\s*1\s+Failed\s*0/, '.figures');
  for (const text of ['order-1', email.id, to.toUpperCase(), 'copy@EXAMPLE.test']) {
    await search(text);
    expect(page.url()).toBe(`${stack.url}/admin/emails/${email.id}`);
  }
  expect(await page.locator('h1').innerText()).toBe(MARKUP);
  expect(await page.locator('#verdict h2').innerText()).toBe('Sent once');
  expect(await timeline()).toEqual([
    'Accepted',
    'Attempt 1: to be tried again',
    'Attempt 2: sent',
    'Replayed twice',
    'Replayed once with a different body',
  ]);
  await shows('451 Come back later', '.timeline');

  await stack.sql(`UPDATE idempotency_keys SET expires_at = now() WHERE key = 'order-1'`);
  await send(account, ...request);
  await search('order-1');
  expect(await page.locator('tbody tr').count()).toBe(2);
  await search(MARKUP);
  await shows('Nothing found');
});

test('a message shows its inline image, runs no script and reaches no other host', async () => {
  const { url } = elsewhere;
  const { id } = await send(account, {
    html: `<meta http-equiv="refresh" content="0;url=${url}"><link rel="preconnect" href="${url}">
      <link rel="stylesheet" href="${url}/a.css"><style>p { background: url(${url}/b.png) }</style>
      <p>Untouched</p><img src="${url}/c.png"><img id="logo" src="cid:logo"><iframe src="${url}"></iframe>
      <script>document.querySelector('p').textContent = 'Touched'</script>`,
    attachments: [
      { filename: 'logo.png', content: PIXEL, content_id: 'logo' },
      { filename: 'Grüße.html', content: btoa('<h1>A file</h1>') },
    ],
  });
  await page.goto(`/admin/emails/${id}`);
  const message = page.frameLocator('iframe');
  expect(await message.locator('p').innerText()).toBe('Untouched');
  expect(await message.locator('#logo').evaluate((image) => image.naturalWidth)).toBe(1);

  const [file] = await Promise.all([page.waitForEvent('download'), link('Grüße.html').click()]);
  expect(file.suggestedFilename()).toMatch(/\.html$/);
  expect(readFileSync(await file.path(), 'utf8')).toBe('<h1>A file</h1>');

  await page.goto(`/admin/emails/${id}/html`);
  expect(await page.locator('p').innerText()).toBe('Untouched');
  expect(elsewhere.connections).toBe(0);
});

test('a message that came whole, over SMTP, shows its files too', async () => {
  const { message } = await createTransport({ streamTransport: true, buffer: true }).sendMail({
    attachments: [{ filename: 'logo.png', content: PIXEL, encoding: 'base64', cid: 'a@b' }],
    html: '<img src="cid:a@b">',
  });
  const { id } = await send(account, { html: '<img src="cid:a@b">' });
  await stack.sql('UPDATE emails SET raw = $2 WHERE id = $1', [id, message]);
  await page.goto(`/admin/emails/${id}`);
  expect(await page.locator('a[href*="/files/"]').allInnerTexts()).toEqual([
    'logo.png',
    'message.eml',
  ]);
  expect(
    await page
      .frameLocator('iframe')
      .locator('img')
      .evaluate((image) => image.naturalWidth),
  ).toBe(1);
});

test('a scheduled email can be canceled', async () => {
  const email = await send(account, { scheduled_at: 'in 1 hour' });
  await search(email.id);
  await button('Cancel email').click();
  await shows('Not sent: canceled', '#verdict');
  await reaches(account, email, 'canceled');
});

test.each([
  ['Mark as sent', 'Marked as sent, at most once', 1],
  ['Resend', 'Sent, possibly twice', 2],
])(
  '"%s" settles an unknown email, and an old tab cannot repeat it',
  async (action, verdict, copies) => {
    await until(
      async () =>
        (
          await stack.sql(
            `SELECT FROM handovers WHERE state IN ('queued', 'claimed', 'handing_over')`,
          )
        ).length === 0,
    );
    stack.smtp.once('dot', 'drop');
    const email = await send(account, { subject: MARKUP });
    const { message_id } = await reaches(account, email, 'unknown');
    await page.goto('/admin');
    await link('Decide what to do').click();
    for (const evidence of [MARKUP, 'gave no answer', message_id, email.to])
      await shows(evidence, 'article');
    await button(action).click();
    await shows('Nothing to decide');
    await reaches(account, email, 'sent');

    const form = { action: 'resend', attempt: '1' };
    expect((await page.request.post(`/admin/decisions/emails/${email.id}`, { form })).ok()).toBe(
      true,
    );
    await search(email.id);
    expect(await page.locator('#verdict h2').innerText()).toBe(verdict);
    expect(stack.smtp.to(email.to)).toHaveLength(copies);
  },
);

test('a campaign is canceled and retried, and its progress shows without a reload', async () => {
  let campaign;
  await whilePrintIsPaused(async () => {
    campaign = await paper.campaign(people(3), { name: 'Winter notice' });
    await search('winter');
    await button('Cancel campaign').click();
    await shows('canceled', 'h1');
    await button('Retry unsent letters').click();
    await shows('pending', 'h1');
  });
  await shows('completed', 'h1');
  expect(namesIn(stack.printFolder, campaign)).toHaveLength(3);
});

test('unknown letters are settled one by one or as a batch', async () => {
  let campaign;
  await whilePrintIsPaused(async () => {
    campaign = await paper.campaign([person(1), person(2), person(3)]);
    await stack.sql(
      `UPDATE handovers SET state = 'unknown', attempt = 1, detail = 'The printer forgot the job',
         mark = '{"carrier": "ipp", "evidence": {"jobId": 12}}' WHERE lane = $1`,
      [campaign.id],
    );
  });
  await search((await paper.letters(campaign))[0].id);
  await button('Mark as sent').click();
  await shows('Marked as sent, at most once', '#verdict');
  await link('Needs a decision').click();
  await shows(/2 letters.*The printer forgot the job.*Job id\s*12/s, 'article');
  await button('Resend').click();
  await paper.until(campaign, ({ status }) => status === 'completed');
  expect(manifestsIn(stack.printFolder, campaign)).toHaveLength(1);
  expect(namesIn(stack.printFolder, campaign)).toEqual(['Reader 2', 'Reader 3']);
});

test('an account gets limits, and an API key that works until it is revoked', async () => {
  await page.goto('/admin/accounts');
  await page.getByLabel('Name').fill(MARKUP);
  await button('Create account').click();
  await page.getByLabel('Emails a day').fill('-1');
  await button('Save').click();
  await shows('“Emails a day” must not be less than 0');
  await page.getByLabel('Emails a day').fill('1');
  await button('Save').click();
  await shows('Saved.');
  await page.getByLabel('What it is for').fill(MARKUP);
  await button('Create API key').click();

  const client = stack.client(await page.locator('.token').innerText());
  await send(client);
  await expect(send(client)).rejects.toThrow('daily_quota_exceeded');
  await button(`Revoke ${MARKUP}`).click();
  await shows('No API keys');
  await until(async () => (await client.get('/emails')).status === 403);
});

test('every page fits a phone, keeps markup as text and loads only from this host', async () => {
  const [{ id: email }] = await stack.sql('SELECT id FROM emails WHERE subject = $1', [MARKUP]);
  const [{ id: letter, campaign_id }] = await stack.sql('SELECT * FROM letters ORDER BY id');
  const phone = await openConsole(browser, stack, { viewport: { width: 360, height: 700 } });
  phone.on('request', (request) => {
    const url = request.url();
    if (url.startsWith('http') && !url.startsWith(stack.url)) faults.push(url);
  });
  // With its PDF viewer off, Chromium frames a placeholder that has no address, and the policy refuses that.
  const isFault = (line) => line.type() === 'error' && !line.text().startsWith("Framing '' ");
  phone.on('console', (line) => isFault(line) && faults.push(line.text()));
  for (const path of [
    ...['', '?by=day', '/emails', '/campaigns', '/campaigns/new', '/decisions', '/accounts'],
    `/emails/${email}`,
    `/emails?account=${account.id}`,
    `/campaigns/${campaign_id}`,
    `/campaigns/new?accountId=${account.id}`,
    `/letters/${letter}`,
    `/accounts/${account.id}`,
    `/search?q=${encodeURIComponent(`${MARKUP}!`)}`,
  ]) {
    const answer = await phone.goto(`/admin${path}`);
    const width = await phone.evaluate('document.documentElement.scrollWidth');
    const injected = await phone.locator('main img').count();
    expect([path, answer.status(), width, injected]).toEqual([path, 200, 360, 0]);
  }
  await phone.goto('/admin/queues');
  await phone.getByRole('link', { name: 'webhook' }).last().waitFor();
  await phone.context().close();
});

test('Bull Board shows an unknown as a failed job, and retrying it sends nothing', async () => {
  stack.smtp.once('dot', 'drop');
  const email = await send(account);
  const failedJob = (attempts) =>
    until(async () => {
      const answer = await page.request.get(
        '/admin/queues/api/queues?activeQueue=email&status=failed',
      );
      const { jobs } = (await answer.json()).queues[0];
      return jobs.find((job) => job.data.ids.includes(email.id) && job.attempts === attempts);
    });
  const { id } = await failedJob(1);
  await page.goto(`/admin/queues/queue/email/${id}`);
  await shows(`${email.id} unknown`, 'body');
  // From the page, as its button does: the button itself has no name to find it by.
  const retry = (path) => fetch(path, { method: 'PUT' }).then(({ ok }) => ok);
  expect(await page.evaluate(retry, `/admin/queues/api/queues/email/${id}/retry`)).toBe(true);
  expect((await failedJob(2)).failedReason).toContain('gave no answer');
  expect(stack.smtp.to(email.to)).toHaveLength(1);
});

test('another site can link to a page, but cannot press a button with the operator’s login', async () => {
  elsewhere.page = `<form method="post" action="${stack.url}/admin/switch">
    <button name="pause" value="email">Win a prize</button></form>
    <a href="${stack.url}/admin/accounts">An alert</a>`;
  await page.goto(elsewhere.url);
  await link('An alert').click();
  await shows('New account');
  await page.goto(elsewhere.url);
  await button('Win a prize').click();
  await shows('Requests from other sites are refused', 'body');
  expect(await paused()).toEqual([]);
});

test('the overview says what is down, and heals by itself', async () => {
  await page.goto('/admin');
  await shows('1 running');
  await stack.redis.kill();
  await shows('Down: that alone stops no mail');
  stack.proxies.postgres.refuse();
  await page.reload();
  await shows('Down: requests get 503');
  stack.proxies.postgres.restore();
  await shows('Backlog');
});
