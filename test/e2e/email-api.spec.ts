import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import PostalMime from 'postal-mime';
import { startStack, until } from '../support/index.js';
import { dataOf, errorOf, sdkAccount } from '../support/sdk.js';

const MB = 1024 * 1024;
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

let stack, ann, bob, files;
let downloads = 0;
let sequence = 0;

beforeAll(async () => {
  stack = await startStack({ env: { ALLOW_PRIVATE_URLS: 'true' } });
  [ann, bob] = [await sdkAccount(stack), await sdkAccount(stack)];
  const server = createServer((request, response) => {
    downloads++;
    if (request.url === '/missing') response.writeHead(404).end();
    else if (request.url === '/large') response.end(Buffer.alloc(21 * MB));
    else response.writeHead(200, { 'content-type': 'application/pdf' }).end(ALL_BYTES);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  stack.defer(() => server.close().closeAllConnections());
  files = `http://127.0.0.1:${(server.address() as any).port}`;
});
afterAll(() => stack?.stop());

const address = () => `reader${++sequence}@example.test`;
const email = (fields = {}): any => ({
  from: 'Acme <orders@example.test>',
  to: address(),
  subject: 'Hello',
  html: '<p>Hello</p>',
  ...fields,
});
const sha = (bytes) => createHash('sha256').update(Buffer.from(bytes)).digest('hex');
const stored = async () => (await stack.sql('SELECT count(*)::int FROM emails'))[0].count;
const lastEvent = async (id) => (await dataOf(ann.resend.emails.get(id))).last_event;

async function arrival(to: string) {
  await until(() => stack.smtp.to(to).length > 0);
  const [received] = stack.smtp.to(to);
  return { ...(await PostalMime.parse(received.raw)), envelope: received };
}

async function delivered(fields, options?) {
  const sent = email(fields);
  const { id } = await dataOf(ann.resend.emails.send(sent, options));
  return { id, ...(await arrival(sent.to)) };
}

describe('emails', () => {
  test('every field arrives, and is there to get', async () => {
    const subject = `${'請求書をお送りします 🎉 '.repeat(12)}end`;
    const { id, envelope, ...got } = await delivered({
      from: '"Doe, Jane" <j@example.test>',
      cc: ['Zoë <info@bücher.test>'],
      bcc: 'hidden@example.test',
      replyTo: ['help@example.test', 'sales@example.test'],
      subject,
      html: '<h1>Grüße</h1><p>.<a href="https://example.test/o/1">Track it</a></p>',
      headers: { 'X-Entity-Ref-ID': '42', 'List-Unsubscribe': '<https://example.test/u?a=1>' },
      tags: [{ name: 'order', value: 'A-1' }],
    });
    const text = 'Grüße\n\n.Track it (https://example.test/o/1)';
    expect(got).toMatchObject({
      from: { name: 'Doe, Jane', address: 'j@example.test' },
      cc: [{ name: 'Zoë', address: 'info@xn--bcher-kva.test' }],
      replyTo: [{ address: 'help@example.test' }, { address: 'sales@example.test' }],
      subject,
      html: expect.stringContaining('<h1>Grüße</h1>'),
      text: expect.stringContaining(text),
    });
    expect(Object.fromEntries(got.headers.map(({ key, value }) => [key, value]))).toMatchObject({
      'x-entity-ref-id': '42',
      'list-unsubscribe': '<https://example.test/u?a=1>',
    });
    expect(envelope.to).toHaveLength(3);
    expect(envelope.to).toContain('hidden@example.test');
    expect(envelope.raw.toString()).not.toContain('hidden@');

    await until(async () => (await lastEvent(id)) === 'sent');
    expect(await dataOf(ann.resend.emails.get(id))).toMatchObject({
      object: 'email',
      message_id: got.messageId,
      from: '"Doe, Jane" <j@example.test>',
      bcc: ['hidden@example.test'],
      reply_to: ['help@example.test', 'sales@example.test'],
      subject,
      text,
      tags: [{ name: 'order', value: 'A-1' }],
      scheduled_at: null,
      recipients: [{ status: 'sent' }, { status: 'sent' }, { status: 'sent' }],
    });
  });

  test("a sender's Message-ID is kept, empty text is left out, and a person gets one copy", async () => {
    const to = address();
    const headers = { 'Message-Id': '<own@example.test>' };
    const got = await delivered({ to, cc: to.toUpperCase(), text: '', headers });
    expect(got.messageId).toBe('<own@example.test>');
    expect(got.envelope.raw.toString()).not.toContain('text/plain');
    expect(got.envelope.to).toEqual([to]);
  });

  test.each([
    [{ from: undefined }, 'missing_required_field', 'from'],
    [{ html: undefined }, 'missing_required_field', 'html'],
    [{ to: [] }, 'validation_error', 'to'],
    [{ to: Array(51).fill('a@example.test') }, 'validation_error', 'to'],
    [{ cc: ['a@example.test', 'nobody'] }, 'validation_error', 'cc[1]'],
    [{ from: 'A\r\nBcc: e@example.test <a@example.test>' }, 'validation_error', 'from'],
    [{ subject: 'Hi\r\nBcc: e@example.test' }, 'validation_error', 'subject'],
    [{ headers: { 'X-A': '1\r\nBcc: e@example.test' } }, 'validation_error', 'headers.X-A'],
    [{ headers: { 'X-A: 1\r\nBcc': 'e@example.test' } }, 'validation_error', 'headers.X-A'],
    [{ headers: { FROM: 'boss@example.test' } }, 'validation_error', 'headers.FROM'],
    [{ headers: { 'Content-Type': 'text/html' } }, 'validation_error', 'headers.Content-Type'],
    [
      { headers: { 'Reply-To': 'a@example.test\r\nBcc: e@example.test' } },
      'validation_error',
      'Reply-To',
    ],
    [
      { headers: { 'Reply-To': 'a@example.test' }, reply_to: 'b@example.test' },
      'validation_error',
      'reply_to',
    ],
    [{ headers: ['X-A'] }, 'validation_error', 'headers'],
    [{ tags: [{ name: 'a b', value: 'c' }] }, 'validation_error', 'tags[0].name'],
    [{ tags: Array(2).fill({ name: 'a', value: 'c' }) }, 'validation_error', 'tags[1].name'],
    [{ scheduled_at: 'whenever' }, 'validation_error', 'scheduled_at'],
    [{ scheduled_at: 1800000000 }, 'validation_error', 'scheduled_at'],
    [{ topic_id: 'news' }, 'validation_error', 'topic_id is not supported'],
    [{ replyTo: 'a@example.test' }, 'validation_error', 'replyTo'],
    [{ template: { id: 'welcome' } }, 'validation_error', 'template'],
    [{ attachments: {} }, 'validation_error', 'attachments'],
    [{ attachments: [{ filename: 'a' }] }, 'invalid_attachment', 'attachments[0]'],
    [{ attachments: [{ content: 'not base64!' }] }, 'invalid_attachment', '[0].content'],
    [{ attachments: [{ content: 'YQ==YQ==' }] }, 'invalid_attachment', '[0].content'],
    [{ attachments: [{ content: [256] }] }, 'invalid_attachment', '[0].content'],
    [{ attachments: [{ content: { data: [1] } }] }, 'invalid_attachment', '[0].content'],
    [{ attachments: [{ content: '', filename: 'a\nb' }] }, 'invalid_attachment', '[0].filename'],
    [{ attachments: [{ content: '', content_type: 'pdf' }] }, 'invalid_attachment', 'content_type'],
    [{ attachments: [{ path: 'invoice.pdf' }] }, 'invalid_attachment', '[0].path'],
  ])('%j is refused, and nothing is stored', async (fields, name, field) => {
    const before = await stored();
    const { body } = await ann.post('/emails', email(fields));
    expect(body).toEqual({ statusCode: 422, name, message: expect.stringContaining(field) });
    expect(await stored()).toBe(before);
  });

  test('null stands for a field left out', async () => {
    const unset = 'cc bcc reply_to text template headers tags scheduled_at attachments topic_id';
    const fields = Object.fromEntries(unset.split(' ').map((name) => [name, null]));
    expect((await ann.post('/emails', email(fields))).status).toBe(200);
  });

  test("what frameworks' adapters send is understood", async () => {
    const empty = { cc: [], bcc: [], reply_to: [], headers: [], tags: [], attachments: [] };
    expect((await ann.post('/emails', email(empty))).status).toBe(200);
    const headers = {
      Date: 'Sat, 02 Jan 2027 03:04:05 +0100',
      'Mime-Version': '1.0',
      'Content-Transfer-Encoding': 'base64',
      'Reply-To': 'Help <help@example.test>',
    };
    const got = await delivered({ headers, text: '' });
    expect(got).toMatchObject({
      replyTo: [{ name: 'Help', address: 'help@example.test' }],
      html: expect.stringContaining('<p>Hello</p>'),
    });
    expect(new Set(got.headers.map(({ key }) => key)).size).toBe(got.headers.length);
  });

  test('long and short bodies in one batch each stay their own', async () => {
    const long = (word) => `${word} \\ "漢" 🎉\n`.repeat(10_000);
    const bodies = [
      { html: long('one'), text: 'two' },
      { html: 'three', text: long('four') },
      { html: long('five'), text: long('six') },
    ];
    const { data } = await dataOf(ann.resend.batch.send(bodies.map((body) => email(body))));
    const got = await Promise.all(data.map(({ id }) => dataOf(ann.resend.emails.get(id))));
    expect(got).toMatchObject(bodies);
  });

  test('more than 10 MB of text is refused', async () => {
    const { body } = await ann.post('/emails', email({ text: 'é'.repeat(5 * MB) }));
    expect(body).toMatchObject({ statusCode: 422, message: expect.stringContaining('10 MB') });
  });

  test('the list pages both ways, newest first', async () => {
    const { resend } = await sdkAccount(stack);
    const { data } = await dataOf(resend.batch.send([email(), email(), email(), email()]));
    const [d, c, b, a] = data.map(({ id }) => id);
    const page = async (options) => {
      const list = await dataOf(resend.emails.list(options));
      return [list.data.map(({ id }) => id), list.has_more];
    };
    expect(await page({})).toEqual([[a, b, c, d], false]);
    expect(await page({ limit: 2, after: a })).toEqual([[b, c], true]);
    expect(await page({ limit: 2, before: d })).toEqual([[b, c], true]);
    expect(await page({ limit: 2, before: c })).toEqual([[a, b], false]);
    for (const bad of [{ limit: 0 }, { limit: 101 }, { after: 'x' }, { after: a, before: d }]) {
      expect(await errorOf(resend.emails.list(bad))).toMatchObject({ statusCode: 422 });
    }
  });
});

describe('attachments', () => {
  test('all byte values arrive in each encoding, and an image arrives inline', async () => {
    const contents = [
      ALL_BYTES.toString('base64'),
      ALL_BYTES.toString('base64').replace(/.{76}/g, '$&\n'),
      [...ALL_BYTES],
      ALL_BYTES.toJSON(),
      ALL_BYTES,
    ];
    const { attachments } = await delivered({
      html: '<img src="cid:logo">',
      attachments: [
        { content: ALL_BYTES, filename: 'logo.png', contentId: 'logo' },
        ...contents.map((content) => ({ content, filename: 'Übersicht 2027.pdf' })),
      ],
    });
    expect(attachments.map(({ content }) => sha(content))).toEqual(Array(6).fill(sha(ALL_BYTES)));
    expect(attachments.slice(0, 2)).toMatchObject([
      { mimeType: 'image/png', disposition: 'inline', contentId: '<logo>' },
      { mimeType: 'application/pdf', disposition: 'attachment', filename: 'Übersicht 2027.pdf' },
    ]);
  });

  test('a URL is read once, and one that fails leaves the key unused', async () => {
    const key = { idempotencyKey: 'by-url' };
    const missing = email({ attachments: [{ path: `${files}/missing` }] });
    expect(await errorOf(ann.resend.emails.send(missing, key))).toMatchObject({
      name: 'invalid_attachment',
      message: 'attachments[0].path answered 404',
    });
    const fields = { to: address(), attachments: [{ path: `${files}/my%20invoice?v=1` }] };
    const { id, attachments } = await delivered(fields, key);
    expect(attachments).toMatchObject([{ filename: 'my invoice', mimeType: 'application/pdf' }]);
    expect(sha(attachments[0].content)).toBe(sha(ALL_BYTES));

    const before = downloads;
    expect(await dataOf(ann.resend.emails.send(email(fields), key))).toMatchObject({ id });
    expect(downloads).toBe(before);
  });

  test('40 MB goes through and can be downloaded again, by its link alone', async () => {
    const content = randomBytes(40 * MB);
    const { id: emailId, attachments } = await delivered({
      attachments: [{ content, filename: 'big.zip' }],
    });
    expect(sha(attachments[0].content)).toBe(sha(content));

    const [listed] = (await dataOf(ann.resend.emails.attachments.list({ emailId }))).data;
    const file = await dataOf(ann.resend.emails.attachments.get({ emailId, id: listed.id }));
    expect(file).toMatchObject({ size: 40 * MB, content_type: 'application/zip' });
    expect(sha(await (await fetch(file.download_url)).arrayBuffer())).toBe(sha(content));
    const extended = file.download_url.replace('token=', 'token=9');
    for (const url of [extended, file.download_url.split('?')[0]]) {
      expect((await fetch(url)).status).toBe(404);
    }
  }, 60_000);

  test('large uploads at once wait their turn, and an array of bytes is not cut short', async () => {
    const { attachments } = ann.resend.emails;
    const fields = { scheduled_at: 'in 1 day', attachments: [{ content: '@' }] };
    const upload = (content) =>
      ann.post('/emails', JSON.stringify(email(fields)).replace('"@"', content), {
        headers: { 'content-type': 'application/json' },
      });
    const base64 = `"${'AAAA'.repeat(9 * MB)}"`;
    const array = `{"type":"Buffer","data":[${'255,'.repeat(27 * MB - 1)}255]}`;
    for (const { body } of await Promise.all([base64, base64, array].map(upload))) {
      const { data } = await dataOf(attachments.list({ emailId: body.id }));
      expect(data).toMatchObject([{ size: 27 * MB }]);
    }
  }, 60_000);

  test('more than 40 MB is refused, whether sent or fetched', async () => {
    const before = await stored();
    const refusalOf = (...attachments) => errorOf(ann.resend.emails.send(email({ attachments })));
    const tooLarge = { name: 'invalid_attachment', message: expect.stringContaining('40 MB') };
    const zeros = (bytes) => ({ content: 'AAAA'.repeat(Math.ceil(bytes / 3)) });
    expect(await refusalOf(zeros(40 * MB + 1))).toMatchObject(tooLarge);
    expect(await refusalOf(zeros(21 * MB), { path: `${files}/large` })).toMatchObject(tooLarge);
    expect(await stored()).toBe(before);
  }, 60_000);
});

describe('scheduling', () => {
  test('an email waits for its time, which can be moved', async () => {
    const sent = email({ scheduledAt: 'in 1 hour' });
    const { id } = await dataOf(ann.resend.emails.send(sent));
    const { scheduled_at, last_event } = await dataOf(ann.resend.emails.get(id));
    expect((Date.parse(scheduled_at) - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
    expect(last_event).toBe('scheduled');
    await delivered({});
    expect(stack.smtp.to(sent.to)).toEqual([]);

    const scheduledAt = new Date(Date.now() + 500).toISOString();
    const updated = await dataOf(ann.resend.emails.update({ id, scheduledAt }));
    expect(updated).toEqual({ object: 'email', id });
    expect(await dataOf(ann.resend.emails.get(id))).toMatchObject({ scheduled_at: scheduledAt });
    expect((await arrival(sent.to)).envelope.at).toBeGreaterThanOrEqual(Date.parse(scheduledAt));

    await until(async () => (await lastEvent(id)) === 'sent');
    const late = { statusCode: 422 };
    expect(await errorOf(ann.resend.emails.update({ id, scheduledAt }))).toMatchObject(late);
    expect(await errorOf(ann.resend.emails.cancel(id))).toMatchObject(late);
  });

  test('a canceled email stays canceled, even when its time comes', async () => {
    const [canceled, kept] = [1, 2].map(() => email({ scheduledAt: 'tomorrow at 9am' }));
    const { data } = await dataOf(ann.resend.batch.send([canceled, kept]));
    const { id } = data[0];
    expect(await dataOf(ann.resend.emails.cancel(id))).toEqual({ object: 'email', id });
    expect(await dataOf(ann.resend.emails.cancel(id))).toEqual({ object: 'email', id });
    expect(await errorOf(ann.resend.emails.update({ id, scheduledAt: 'now' }))).toMatchObject({
      statusCode: 422,
    });
    await stack.sql('UPDATE handovers SET due_at = now() WHERE id IN ($1, $2)', [id, data[1].id]);
    await arrival(kept.to);
    expect(await lastEvent(id)).toBe('canceled');
    expect(stack.smtp.to(canceled.to)).toEqual([]);
  });
});

describe('batches', () => {
  const permissive = { batchValidation: 'permissive' } as const;

  test('strict is all or none, and names the index', async () => {
    const before = await stored();
    for (const fields of [
      { to: 'nobody' },
      { attachments: [{ content: 'YQ==' }] },
      { html: undefined, template: { id: 'none' } },
    ]) {
      const error = await errorOf(ann.resend.batch.send([email(), email(fields)]));
      expect(error.message).toContain('emails[1]');
    }
    const tooMany = Array.from({ length: 101 }, () => email());
    expect(await errorOf(ann.resend.batch.send(tooMany))).toMatchObject({ statusCode: 422 });
    expect(await stored()).toBe(before);
  });

  test('permissive sends the good ones, and uses its key only if there is one', async () => {
    const options = { ...permissive, idempotencyKey: 'batch' };
    const batch = [email(), email({ to: 'nobody' }), email({ subject: 'Third' })];
    expect(await dataOf(ann.resend.batch.send([batch[1]], options))).toMatchObject({
      data: [],
      errors: [{ index: 0 }],
    });
    const first = await dataOf(ann.resend.batch.send(batch, options));
    expect(first).toEqual({
      data: [{ id: expect.any(String) }, { id: expect.any(String) }],
      errors: [{ index: 1, message: expect.stringContaining('to') }],
    });
    expect((await arrival(batch[2].to)).subject).toBe('Third');
    expect(await dataOf(ann.resend.batch.send([batch[1]], options))).toEqual(first);
  });
});

describe('templates', () => {
  const shipped = (fields = {}) => ({
    name: 'Shipped',
    from: 'Shop <shop@example.test>',
    replyTo: 'help@example.test',
    subject: '{{{PRODUCT}}} has shipped',
    html: '<p>{{{PRODUCT}}} costs {{{PRICE}}}</p>',
    variables: [
      { key: 'PRODUCT', type: 'string' },
      { key: 'PRICE', type: 'number', fallbackValue: 25 },
    ],
    ...fields,
  });
  const using = (id, variables: object = { PRODUCT: 'Tea' }) => ({
    from: undefined,
    subject: undefined,
    html: undefined,
    template: { id, variables },
  });

  test('a published template fills in values and fallbacks, escaped in the HTML alone', async () => {
    await dataOf(ann.resend.templates.create(shipped({ alias: 'shipped' })).publish());
    expect(await delivered(using('shipped', { PRODUCT: '<b>Tea & co' }))).toMatchObject({
      from: { name: 'Shop', address: 'shop@example.test' },
      replyTo: [{ address: 'help@example.test' }],
      subject: '<b>Tea & co has shipped',
      html: expect.stringContaining('<p>&lt;b&gt;Tea &amp; co costs 25</p>'),
      text: expect.stringContaining('<b>Tea & co costs 25'),
    });
    const own = { ...using('shipped'), from: 'own@example.test', subject: 'Own {{{PRICE}}}' };
    expect(await delivered(own)).toMatchObject({
      from: { address: 'own@example.test' },
      subject: 'Own {{{PRICE}}}',
    });
    const error = await errorOf(ann.resend.emails.send(email(using('shipped', {}))));
    expect(error.message).toContain('template.variables.PRODUCT');

    const batch = ['Pie', 'Jam'].map((PRODUCT) => email(using('shipped', { PRODUCT })));
    await dataOf(ann.resend.batch.send(batch));
    expect((await arrival(batch[1].to)).subject).toBe('Jam has shipped');
  });

  test('drafts and edits send nothing until published, and a retry outlives the template', async () => {
    const { templates, emails } = ann.resend;
    const { id } = await dataOf(templates.create(shipped()));
    expect((await errorOf(emails.send(email(using(id))))).message).toContain('publish');
    await dataOf(templates.publish(id));
    await dataOf(templates.update(id, { subject: 'New', alias: 'edited' }));
    expect(await dataOf(templates.get('edited'))).toMatchObject({
      id,
      name: 'Shipped',
      subject: 'New',
      status: 'published',
      has_unpublished_versions: true,
      reply_to: ['help@example.test'],
      variables: [{ fallback_value: null }, { key: 'PRICE', type: 'number', fallback_value: 25 }],
    });
    expect((await delivered(using(id))).subject).toBe('Tea has shipped');

    await dataOf(templates.publish('edited'));
    expect((await dataOf(templates.get(id))).has_unpublished_versions).toBe(false);
    const key = { idempotencyKey: 'templated' };
    const sent = await delivered(using(id), key);
    expect(sent.subject).toBe('New');

    expect(await dataOf(templates.remove(id))).toEqual({ object: 'template', id, deleted: true });
    expect(await errorOf(templates.get(id))).toMatchObject({ name: 'not_found' });
    expect(await dataOf(emails.send(email(using(id)), key))).toMatchObject({ id: sent.id });
  });

  test('a duplicate is a draft, and an alias is unique within its account', async () => {
    const { templates } = (await sdkAccount(stack)).resend;
    const { id } = await dataOf(templates.create(shipped({ alias: 'shipped' })).publish());
    const copy = await dataOf(templates.duplicate('shipped'));
    expect((await dataOf(templates.list())).data).toMatchObject([
      { id: copy.id, name: 'Shipped (Copy)', alias: null, status: 'draft' },
      { id, alias: 'shipped', status: 'published' },
    ]);
    const taken = { statusCode: 422, message: expect.stringContaining('alias') };
    expect(await errorOf(templates.update(copy.id, { alias: 'shipped' }))).toMatchObject(taken);
    expect(await errorOf(templates.create(shipped({ alias: 'shipped' })))).toMatchObject(taken);
    expect(await errorOf(templates.create(shipped({ alias: id })))).toMatchObject(taken);
  });

  test.each([
    [{ html: undefined }, 'html'],
    [{ from: 'nobody' }, 'from'],
    [{ variables: [{ key: 'a b', type: 'string' }] }, 'variables[0].key'],
    [{ variables: [{ key: 'A', type: 'number', fallbackValue: 'x' }] }, 'fallback_value'],
  ])('%j is refused', async (fields, field) => {
    expect(await errorOf(ann.resend.templates.create(shipped(fields)))).toMatchObject({
      statusCode: 422,
      message: expect.stringContaining(field),
    });
  });
});

test("another account's emails, attachments and templates are not found", async () => {
  const attachments = [{ content: ALL_BYTES, filename: 'a.bin' }];
  const scheduled = email({ attachments, scheduledAt: 'in 2 days' });
  const { id } = await dataOf(ann.resend.emails.send(scheduled));
  const [file] = (await dataOf(ann.resend.emails.attachments.list({ emailId: id }))).data;
  const template = await dataOf(
    ann.resend.templates.create({ name: 'Own', alias: 'own', html: 'Hi' }).publish(),
  );
  const { emails, templates } = bob.resend;
  expect((await dataOf(emails.list())).data).toEqual([]);
  expect((await dataOf(templates.list())).data).toEqual([]);
  const bobs = await dataOf(emails.send(email()));

  const calls = [
    emails.get(id),
    emails.update({ id, scheduledAt: 'now' }),
    emails.cancel(id),
    emails.attachments.list({ emailId: id }),
    emails.attachments.get({ emailId: id, id: file.id }),
    emails.attachments.get({ emailId: bobs.id, id: file.id }),
    ...[template.id, 'own'].flatMap((handle) => [
      templates.get(handle),
      templates.update(handle, { name: 'Taken' }),
      templates.publish(handle),
      templates.duplicate(handle),
      templates.remove(handle),
      emails.send(email({ html: undefined, template: { id: handle } })),
    ]),
  ];
  for (const call of calls) expect(await errorOf(call)).toMatchObject({ statusCode: 404 });
  expect(await lastEvent(id)).toBe('scheduled');
});

test('what Sendonce lacks says that it is not supported', async () => {
  const { resend } = ann;
  const id = '019b7c2e-6f10-7a3c-9d54-1f2e3d4c5b6a';
  const calls = [
    resend.contacts.create({ email: 'a@example.test' }),
    resend.contacts.get({ audienceId: id, id }),
    resend.contactProperties.list(),
    resend.segments.remove(id),
    resend.topics.list(),
    resend.broadcasts.send(id),
    resend.automations.get(id),
    resend.events.list(),
    resend.inboxes.list(),
    resend.logs.list(),
    resend.oauthGrants.list(),
    resend.usage.get(),
    resend.emails.share(id),
    resend.emails.metrics(),
    resend.emails.receiving.list(),
    resend.emails.receiving.get(id),
    resend.emails.receiving.attachments.list({ emailId: id }),
  ];
  for (const call of calls) {
    expect(await errorOf(call)).toEqual({
      statusCode: 422,
      name: 'not_supported',
      message: expect.stringMatching(/^[A-Z].* are not supported/),
    });
  }
});
