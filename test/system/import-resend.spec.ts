import PostalMime from 'postal-mime';
import { cli, startStack, until } from '../support/index.js';
import { countRows, newAddress, reaches, send, times } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';
import { atResend, resendError, startResendMock } from '../support/resend-mock.js';
import { dataOf, errorOf, sdkAccount } from '../support/sdk.js';

const { suppression, template, variable, domain, webhook } = atResend;
const CREATED_AT = '2025-03-04T05:06:07.891Z';
const ROWS = '<tr><td>Tea &amp; milk</td><td>2</td></tr>';

// A test starts the command up to three times, which is slow on a busy machine.
jest.setTimeout(180_000);

let stack, mock, account;
beforeAll(async () => (stack = await startStack({ env: { ALLOW_PRIVATE_URLS: 'true' } })));
afterAll(() => stack?.stop());
beforeEach(async () => ([mock, account] = [await startResendMock(), await sdkAccount(stack)]));
afterEach(() => mock.stop());

const run = (args: string[] = [], env = {}, into = account) =>
  cli(['import', 'resend', into.name, ...args], {
    ...stack.env,
    RESEND_BASE_URL: mock.url,
    RESEND_API_KEY: mock.key,
    ...env,
  });

async function imported(args: string[] = [], env = {}, into = account) {
  const { code, stdout, stderr } = await run(['--json', ...args], env, into);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

const remarks = (list) => list.map(({ kind, name, message }) => `${name ?? kind}: ${message}`);
const saying = (...starts: string[]) => starts.map((start) => expect.stringContaining(start));
const shown = async (path: string, as = account) => (await as.get(path)).body;

async function delivered(id: string, variables = {}, as = account) {
  const to = newAddress();
  const email = { from: 'shop@example.test', to, template: { id, variables } };
  await dataOf(as.resend.emails.send(email));
  const { raw } = await until(() => stack.smtp.to(to)[0]);
  return PostalMime.parse(raw);
}

test('an account comes over with its ids, dates and secrets, and a repeat changes nothing', async () => {
  const receiver = await startReceiver(stack);
  const sourceId = suppression({}).id;
  mock.suppressions = [
    suppression({ email: 'Ann@Example.test', origin: 'complaint', source_id: sourceId }),
    suppression({
      email: 'bob@example.test',
      origin: 'bounce',
      created_at: '2024-01-02 03:04:05+02',
    }),
    suppression({ email: 'cy@example.test', created_at: '2023-01-01T00:00:00.000Z' }),
  ];
  mock.templates = [
    template({
      name: 'Welcome',
      alias: 'welcome',
      from: 'shop@example.test',
      reply_to: ['Help <help@example.test>'],
      subject: 'Hi {{{NAME}}}',
      html: '<p>Hi {{{NAME}}}, <a href="https://example.test/?t=%7B%7B%7BT%7D%7D%7D">go</a></p>',
      variables: [variable({ key: 'NAME', fallback_value: 'you' }), variable({ key: 'T' })],
    }),
  ];
  mock.domains = [domain({ name: 'moved.test', click_tracking: true })];
  const events = ['email.sent', 'email.opened', 'suppression.added', 'email.teleported'];
  mock.webhooks = [
    webhook({ endpoint: `${receiver.url}?token=hidden`, events }),
    webhook({ endpoint: `${receiver.url}/off`, status: 'disabled' }),
  ];
  const [[{ id: templateId }], [{ id: domainId }], [hook, off]] = [
    mock.templates,
    mock.domains,
    mock.webhooks,
  ];

  const { code, stdout, stderr } = await run();
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('Reading from') });
  expect(stdout).toMatch(/suppressions +3 +0 +0 +0 +0/);
  expect(stdout).toContain('Not supported: click tracking');
  expect(stdout).toContain('never sends them: email.opened, email.teleported');
  expect(stdout).toContain('Sendonce escapes NAME.');
  for (const secret of [mock.key, hook.signing_secret, 'hidden']) {
    expect(stdout + stderr).not.toContain(secret);
  }

  expect((await shown('/suppressions')).data).toMatchObject([
    { email: 'ann@example.test', origin: 'complaint', source_id: sourceId, created_at: CREATED_AT },
    { email: 'bob@example.test', origin: 'bounce', created_at: '2024-01-02T01:04:05.000Z' },
    { email: 'cy@example.test', origin: 'manual', created_at: '2023-01-01T00:00:00.000Z' },
  ]);
  await reaches(account, await send(account, { to: 'ann@example.test' }), 'suppressed');

  expect(await delivered(templateId, { T: 'a&b' })).toMatchObject({
    subject: 'Hi you',
    replyTo: [{ name: 'Help' }],
    html: expect.stringContaining('"https://example.test/?t=a%26b"'),
  });
  const { headers, body } = await until(() => receiver.requests[0]);
  const signed = {
    id: headers['svix-id'],
    timestamp: headers['svix-timestamp'],
    signature: headers['svix-signature'],
  };
  expect(
    account.resend.webhooks.verify({
      payload: body,
      headers: signed,
      webhookSecret: hook.signing_secret,
    }),
  ).toMatchObject({ type: 'email.sent' });
  expect(await shown(`/webhooks/${off.id}`)).toMatchObject({
    status: 'disabled',
    created_at: CREATED_AT,
  });

  const here = await shown(`/domains/${domainId}`);
  expect(here).toMatchObject({ name: 'moved.test', status: 'not_started', region: 'eu-west-1' });
  expect(stdout).toContain(`${here.records[0].fqdn}  ${here.records[0].value}`);
  for (const sender of [account, await stack.account()]) {
    await reaches(sender, await send(sender, { from: 'shop@moved.test' }), 'sent');
  }

  const paths = [
    '/suppressions',
    '/templates/welcome',
    `/domains/${domainId}`,
    `/webhooks/${hook.id}`,
  ];
  const everything = () => Promise.all(paths.map((path) => shown(path)));
  const before = await everything();
  const again = await imported();
  expect(again.counts).toMatchObject({
    suppressions: { unchanged: 3 },
    templates: { unchanged: 1 },
    domains: { unchanged: 1 },
    webhooks: { unchanged: 2 },
  });
  expect(again.dns).toMatchObject([{ domainId, value: here.records[0].value }]);
  expect(await everything()).toEqual(before);
  expect(receiver.events('suppression.added')).toEqual([]);

  const second = await sdkAccount(stack);
  const report = await imported([], {}, second);
  expect(remarks(report.toCheck).filter((line) => line.includes('Its id here is'))).toHaveLength(3);
  await dataOf(second.resend.templates.update(templateId, { subject: 'Second' }));
  await dataOf(second.resend.templates.publish(templateId));
  expect((await delivered(templateId, { T: '' }, second)).subject).toBe('Second');
  await dataOf(second.resend.templates.remove(templateId));
  expect(await everything()).toEqual(before);
});

test('a repeat brings what changed at Resend, and undoes nothing that changed here', async () => {
  mock.suppressions = ['a', 'b', 'c'].map((name) => suppression({ email: `${name}@example.test` }));
  mock.templates = ['there', 'here', 'both', 'deleted'].map((name) =>
    template({ name, alias: name }),
  );
  mock.domains = [domain({ name: 'deleted.test' })];
  mock.webhooks = ['there', 'here'].map((name) =>
    webhook({ endpoint: `${mock.url}/${name}`, status: 'disabled' }),
  );
  await imported();

  await account.delete('/suppressions/a@example.test');
  await account.patch('/templates/here', { subject: 'Ours' });
  await account.patch('/templates/both', { subject: 'Ours' });
  await account.delete('/templates/deleted');
  await account.delete(`/domains/${mock.domains[0].id}`);
  const rotated = await dataOf(account.resend.webhooks.rotateSigningSecret(mock.webhooks[1].id));
  mock.suppressions.splice(2, 1, suppression({ email: 'd@example.test' }));
  mock.templates[0].subject = mock.templates[2].subject = 'Theirs';
  mock.webhooks[0].events = ['email.bounced'];

  const { counts, toCheck } = await imported();
  expect(counts).toMatchObject({
    suppressions: { created: 1, unchanged: 1, kept: 1 },
    templates: { updated: 1, kept: 3 },
    domains: { kept: 1 },
    webhooks: { updated: 1, kept: 1 },
  });
  expect(remarks(toCheck)).toEqual(
    saying(
      'suppressions: Removed here',
      'no longer at Resend: 1',
      'here: It was changed here',
      'both: It was changed both here and at Resend',
      'deleted: It was deleted here',
      'deleted.test: It was deleted here',
      '/here: It was changed here',
    ),
  );
  const suppressed = (await shown('/suppressions')).data.map(({ email }) => email[0]);
  expect(suppressed.sort()).toEqual(['b', 'c', 'd']);
  expect((await delivered('there')).subject).toBe('Theirs');
  expect((await shown('/templates/both')).subject).toBe('Ours');
  expect((await account.get('/templates/deleted')).status).toBe(404);
  expect((await shown('/domains')).data).toEqual([]);
  expect((await shown(`/webhooks/${mock.webhooks[0].id}`)).events).toEqual(['email.bounced']);
  expect((await shown(`/webhooks/${rotated.id}`)).signing_secret).toBe(rotated.signing_secret);
});

test('a template that would send other mail than it did is listed, and is not published', async () => {
  mock.templates = [
    template({ name: 'Order', alias: 'order', html: '<table>{{{ROWS}}}</table><p>{{{NOTE}}}</p>' }),
    template({ name: 'Edited', alias: 'edited', has_unpublished_versions: true }),
    template({
      name: 'Draft',
      html: '<a href="{{{RESEND_UNSUBSCRIBE_URL}}}">',
      alias: 'draft',
      status: 'draft',
      published_at: null,
    }),
  ];
  expect(remarks((await imported()).toCheck)).toEqual(
    saying(
      'Order: Not published: it seems to take HTML in ROWS,',
      'Order: Unlike Resend, Sendonce escapes NOTE.',
      'Edited: Not published: it has unpublished changes',
      'Draft: There are no contacts here, so each email must give RESEND_UNSUBSCRIBE_URL',
    ),
  );
  for (const id of ['order', 'edited', 'draft']) {
    const email = { from: 'shop@example.test', to: newAddress(), template: { id } };
    expect((await errorOf(account.resend.emails.send(email))).message).toContain('names a draft');
  }

  expect((await imported(['--html', 'ROWS, NOTE'])).counts.templates).toMatchObject({ updated: 1 });
  expect((await imported()).counts.templates).toMatchObject({ unchanged: 3 });
  expect(await delivered('order', { ROWS, NOTE: '<b>Thanks</b>' })).toMatchObject({
    html: expect.stringContaining(`<table>${ROWS}</table><p><b>Thanks</b></p>`),
    text: expect.stringContaining('Tea & milk 2\n\nThanks'),
  });
});

test('an alias that has moved at Resend moves here in one import', async () => {
  const named = (name: string, alias = null) => template({ name, subject: name, alias });
  mock.templates = [named('New'), named('Old', 'welcome'), named('A', 'a'), named('B', 'b')];
  await imported();
  for (const [index, alias] of ['welcome', null, 'b', 'a'].entries())
    mock.templates[index].alias = alias;

  expect((await imported()).toCheck).toEqual([]);
  for (const [alias, subject] of Object.entries({ welcome: 'New', a: 'B', b: 'A' }))
    expect((await delivered(alias)).subject).toBe(subject);
});

test('a variable of another type, or with a fallback of one, does not keep its template out', async () => {
  const variables = [
    ['A', 'number', '25'],
    ['B', 'number', '9.90'],
    ['C', 'string', 3],
    ['D', 'boolean', false],
    ['UNUSED', 'list', []],
  ].map(([key, type, fallback_value]) => variable({ key, type, fallback_value }));
  mock.templates = [template({ subject: '{{{A}}} {{{B}}} {{{C}}} {{{D}}}', name: 'T', variables })];
  await imported();
  const [{ id }] = mock.templates;
  expect((await delivered(id)).subject).toBe('25 9.90 3 false');
  expect((await delivered(id, { A: 1, B: 2 })).subject).toBe('1 2 3 false');
});

test('what cannot be brought is listed with its reason, and costs nothing else', async () => {
  const other = await stack.account();
  await other.post('/domains', { name: 'taken.test' });
  const own = (await account.post('/domains', { name: 'own.test' })).body;
  await stack.sql(
    `UPDATE domains SET status = 'verified' WHERE name IN ('taken.test', 'own.test')`,
  );
  await account.post('/templates', { name: 'Ours', alias: 'shared', html: 'Ours' });
  await account.post('/suppressions', { email: 'a@example.test' });
  const endpoint = 'https://hooks.example.test/mail';
  await account.post('/webhooks', { endpoint, events: ['campaign.failed'] });

  mock.suppressions = ['no\u0000body', 'a@example.test', 'B@example.test', 'b@example.test'].map(
    (email) => suppression({ email, origin: 'bounce' }),
  );
  mock.templates = [
    template({ name: 'Loop', html: '{{#each items}}' }),
    template({ name: 'List', html: '{{{L}}}', variables: [variable({ key: 'L', type: 'list' })] }),
    template({ name: 'Vanished' }),
    template({ name: 'Theirs', alias: 'shared' }),
  ];
  mock.intercept = (path) =>
    path.endsWith(mock.templates[2].id) ? resendError(404, 'not_found', 'Gone') : undefined;
  mock.domains = [domain({ name: 'taken.test' }), domain({ name: 'own.test' })];
  mock.webhooks = [
    webhook({ endpoint, events: ['email.sent', 'campaign.failed'] }),
    webhook({ endpoint: `${endpoint}/contacts`, events: ['contact.created'] }),
    webhook({ endpoint: `${mock.url}/private` }),
    webhook({ endpoint: `${endpoint}/unsigned`, signing_secret: undefined, status: 'disabled' }),
  ];

  const { counts, notBrought, toCheck, dns } = await imported([], { ALLOW_PRIVATE_URLS: 'false' });
  expect(remarks(notBrought)).toEqual(
    saying(
      'body: It is not an address',
      'Loop: html holds "{{#each items"',
      'List: variables[0].type must be',
      'answered 404: Gone',
      'taken.test: Another account has verified',
      'would arrive twice',
      'sends none of its events (contact.created)',
      '/private: endpoint',
    ),
  );
  expect(remarks(toCheck)).toEqual(
    saying(
      'Theirs: Its alias belongs to another',
      `own.test: Its id here is ${own.id}`,
      'no usable signing secret',
    ),
  );
  expect(counts).toMatchObject({
    suppressions: { created: 1, unchanged: 2 },
    domains: { created: 0, unchanged: 1 },
  });
  expect(dns).toEqual([]);
  expect((await shown('/templates/shared')).html).toBe('Ours');
  expect((await delivered(mock.templates[3].id)).subject).toBe('Hello');
  expect((await shown('/suppressions/a@example.test')).origin).toBe('manual');
  expect((await shown(`/domains/${own.id}`)).status).toBe('verified');
});

test('100,000 suppressions arrive once each, through a 429, an interruption and two imports at once', async () => {
  mock.suppressions = times(100_000, (index) => suppression({ email: `p${index}@example.test` }));
  mock.templates = [template({ name: 'One' })];
  const faults = {
    3: resendError(429, 'rate_limit_exceeded', 'Slow down', { 'retry-after': '1' }),
    22: resendError(401, 'invalid_api_key', 'Revoked'),
  };
  mock.intercept = () => faults[mock.requests.length];
  const stopped = await run();
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining('safe to repeat') });
  expect(stopped.stdout).toMatch(/suppressions +2000 /);

  const [one, two] = await Promise.all([imported(), imported()]);
  expect(one.counts.suppressions.created + two.counts.suppressions.created).toBe(98_000);
  expect(one.counts.templates.created + two.counts.templates.created).toBe(1);
  expect(await countRows(stack, 'suppressions', account)).toBe(100_000);
});

test('a list that Resend withholds fails the import, after the other lists', async () => {
  mock.templates = [template({ name: 'One' })];
  mock.intercept = (path) =>
    path.startsWith('/suppressions') ? resendError(403, 'invalid_access', 'No') : undefined;
  const { code, stderr } = await run();
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringContaining('at the suppressions'),
  });
  expect(await countRows(stack, 'email_templates', account)).toBe(1);
});

test('without a key, nothing is asked', async () => {
  const { code, stderr } = await run([], { RESEND_API_KEY: '' });
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringContaining('Set RESEND_API_KEY'),
  });
  expect(mock.requests).toEqual([]);
});
