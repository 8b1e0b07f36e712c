import PostalMime from 'postal-mime';
import { removeEmailContent } from '../../libs/email/messages/retention/sql/remove-email-content.js';
import { startStack, until } from '../support/index.js';
import { newAddress, newEmail, reaches, send } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';

// Each request is as the named client writes it. docs/resend.md gives the versions.

let stack, account;
beforeAll(async () => {
  stack = await startStack({ env: { ALLOW_PRIVATE_URLS: 'true' } });
  account = await stack.account();
});
afterAll(() => stack?.stop());

const rawTo = async (address: string) => (await until(() => stack.smtp.to(address)[0])).raw;
const arrival = async (address: string) => PostalMime.parse(await rawTo(address));
const idOf = async (path: string, body: unknown) => {
  const answer = await account.post(path, body);
  expect(answer.body).toHaveProperty('id');
  return answer.body.id;
};
const HOOK = { endpoint: 'http://127.0.0.1:9/hook', events: ['contact.created'] };

describe('an update that repeats its id', () => {
  const later = new Date(Date.now() + 7_200_000).toISOString();
  const scheduled = () => newEmail({ scheduled_at: 'in 1 hour' });
  const template = () => ({ name: 'Old', html: '<p>Hi</p>' });

  test.each([
    ['Python and Go', '/emails', 'id', scheduled, { scheduled_at: later }],
    ['Ruby', '/emails', 'email_id', scheduled, { scheduled_at: later }],
    [
      'Python, Ruby and Java',
      '/domains',
      'id',
      () => ({ name: 'a.test' }),
      { open_tracking: false },
    ],
    ['Python', '/webhooks', 'webhook_id', () => HOOK, { status: 'disabled' }],
    ['Ruby', '/templates', 'id', template, { name: 'New' }],
  ])('from %s, to %s as %s', async (_client, path, name, made, changes) => {
    const id = await idOf(path, made());
    const other = await account.patch(`${path}/${id}`, { [name]: crypto.randomUUID(), ...changes });
    expect(other.body).toMatchObject({ statusCode: 422, message: expect.stringContaining(name) });
    const same = await account.patch(`${path}/${id}`, { [name]: id.toUpperCase(), ...changes });
    expect(same.body).toMatchObject({ id });
    expect((await account.get(`${path}/${id}`)).body).toMatchObject(changes);
  });
});

describe('other spellings', () => {
  test("Ruby's tags are a map, under the same rules", async () => {
    const email = await send(account, { tags: { country: 'br', unset: null } });
    expect((await account.get(`/emails/${email.id}`)).body.tags).toEqual([
      { name: 'country', value: 'br' },
    ]);
    for (const tags of [{ 'a b': 'c' }, { a: 'b c' }, { a: ['b'] }]) {
      expect((await account.post('/emails', newEmail({ tags }))).status).toBe(422);
    }
  });

  test("Go's `inline_content_id` and Rust's `contentType`", async () => {
    const { to } = await send(account, {
      html: '<img src="cid:old"><img src="cid:new">',
      attachments: [
        { content: [1], filename: 'a.png', inline_content_id: 'old' },
        { content: [2], filename: 'b.png', content_id: 'new', inline_content_id: 'unused' },
        { content: [3], filename: 'c', contentType: 'application/pdf' },
      ],
    });
    expect((await arrival(to)).attachments).toMatchObject([
      { contentId: '<old>', disposition: 'inline' },
      { contentId: '<new>', disposition: 'inline' },
      { mimeType: 'application/pdf', disposition: 'attachment' },
    ]);
  });

  test(".NET's `fallbackValue`, and Go's empty fields in an update and a send", async () => {
    const id = await idOf('/templates', {
      name: 'Welcome',
      from: 'shop@example.test',
      html: '<p>{{{NAME}}}</p>',
      variables: [{ key: 'NAME', type: 'string', fallbackValue: '=?utf-8?q?a?=' }],
    });
    await account.patch(`/templates/${id}`, { name: '', subject: 'Hi {{{NAME}}}', html: '' });
    await account.post(`/templates/${id}/publish`);
    const to = newAddress();
    await idOf('/emails', { from: '', to: [to], subject: '', template: { id } });
    expect((await arrival(to)).subject).toBe('Hi =?utf-8?q?a?=');
  });

  test('.NET creates a webhook with its `status`', async () => {
    for (const status of ['enabled', 'disabled']) {
      const id = await idOf('/webhooks', { ...HOOK, status });
      expect((await account.get(`/webhooks/${id}`)).body.status).toBe(status);
    }
  });

  test('an empty Message-ID is replaced', async () => {
    const { id, to } = await send(account, { headers: { Date: '', 'Message-ID': '' } });
    expect((await arrival(to)).messageId).toBe(`<${id}@example.test>`);
  });
});

describe('attachments', () => {
  const INVITATION =
    'BEGIN:VCALENDAR\nVERSION:2.0\nMETHOD:REQUEST\nBEGIN:VEVENT\nSUMMARY:Café\\, "5/6" 🎉\nEND:VEVENT\nEND:VCALENDAR\n';
  const asPhpWrites = (body: unknown) =>
    JSON.stringify(body)
      .replaceAll('/', '\\/')
      .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

  test("Laravel's calendar is text, and arrives as an invitation", async () => {
    const to = newAddress();
    const body = asPhpWrites({
      ...{
        bcc: [],
        cc: [],
        from: '"Shop" <shop@example.test>',
        headers: [],
        html: '<img src="cid:a b.png">',
      },
      ...{ reply_to: [], subject: 'Invitation', tags: [], text: null, to: [to] },
      attachments: [
        { content_type: 'text/calendar', content: INVITATION, filename: 'invite.ics' },
        { content_type: 'image/png', content: 'AQ==', filename: 'a b.png', content_id: 'a b.png' },
      ],
    });
    await idOf('/emails', body);
    const { attachments, html } = await arrival(to);
    expect(attachments).toMatchObject([
      { filename: 'a b.png', disposition: 'inline' },
      { filename: 'invite.ics', mimeType: 'text/calendar' },
    ]);
    expect(html).toContain(`src="cid:${attachments[0].contentId.slice(1, -1)}"`);
    const [, parameters, content] = /text\/calendar;(.*?)\r\n\r\n(.*?)\r\n--/s.exec(
      await rawTo(to),
    );
    expect(parameters).toMatch(/charset=utf-8;\s+method=REQUEST;/);
    expect(Buffer.from(content, 'base64').toString()).toBe(INVITATION.replaceAll('\n', '\r\n'));
  });

  test('other text is refused, as it cannot be told from base64', async () => {
    const attachments = [{ content_type: 'text/csv', content: 'a,b\n1,2', filename: 'a.csv' }];
    expect((await account.post('/emails', newEmail({ attachments }))).body).toMatchObject({
      name: 'invalid_attachment',
      message: expect.stringContaining('attachments[0].content is not base64'),
    });
  });

  test('a message with LF line ends and an accent is enclosed unencoded', async () => {
    const content = Buffer.from('Subject: Inner\n\nCafé\n').toString('base64');
    const { to } = await send(account, { attachments: [{ content, filename: 'a.eml' }] });
    expect((await rawTo(to)).toString()).toMatch(
      /mixed;\s+\S+\s+Content-Transfer-Encoding: 8bit.*message\/rfc822.*Content-Transfer-Encoding: 8bit\r\n\r\nSubject: Inner\r\n\r\nCafé\r\n/s,
    );
  });

  test('a content id that the HTML never uses hides nothing', async () => {
    const { id, to } = await send(account, {
      html: '<img src="cid:logo">',
      attachments: [
        { content: [1], filename: 'logo.png', content_id: 'logo' },
        { content: [2], filename: 'invoice.pdf', content_id: 'log' },
      ],
    });
    const [logo, invoice] = (await arrival(to)).attachments;
    expect([logo.disposition, invoice.disposition]).toEqual(['inline', 'attachment']);
    expect(invoice.related).toBeFalsy();
    const { data } = (await account.get(`/emails/${id}/attachments`)).body;
    expect(data.map((file) => [file.filename, file.content_disposition]).sort()).toEqual([
      ['invoice.pdf', 'attachment'],
      ['logo.png', 'inline'],
    ]);
  });
});

describe('encoded words', () => {
  test('from Python, django-anymail and Laravel read as the text they stand for', async () => {
    const to = newAddress();
    const id = await idOf('/emails', {
      from: '=?utf-8?q?Zo=C3=AB?= <z@example.test>',
      to: [`=?utf-8?b?TGVlLCDDhXNh?= <${to}>`],
      subject: '=?utf-8?q?Gr=C3=BC=C3=9Fe_aus?=\n =?utf-8?q?_K=C3=B6ln?=',
      text: 'Hi',
      headers: { 'X-Note': 'For =?utf-8?Q?Zo?=\r\n =?utf-8?Q?=C3=AB?=' },
      attachments: [{ content: 'AQ==', filename: '=?utf-8?b?csOpc3Vtw6kucGRm?=' }],
    });
    const email = await arrival(to);
    expect(email).toMatchObject({
      from: { name: 'Zoë' },
      to: [{ name: 'Lee, Åsa', address: to }],
      subject: 'Grüße aus Köln',
      attachments: [{ filename: 'résumé.pdf', mimeType: 'application/pdf' }],
    });
    expect(email.headers.find(({ key }) => key === 'x-note').value).toBe(
      'For =?utf-8?Q?Zo?= =?utf-8?Q?=C3=AB?=',
    );
    expect((await account.get(`/emails/${id}`)).body.from).toBe('Zoë <z@example.test>');
  });

  test('add no header and no recipient', async () => {
    const word = `=?utf-8?b?${btoa('a\r\nBcc: <eve@example.test>, b')}?=`;
    const to = newAddress();
    await send(account, {
      from: `${word} <shop@example.test>`,
      to: `${word} <${to}>`,
      subject: word,
      headers: { 'X-Note': `é ${word}` },
      attachments: [{ content: 'AQ==', filename: word }],
    });
    expect((await arrival(to)).to).toEqual([{ name: 'a Bcc: <eve@example.test>, b', address: to }]);
    expect((await rawTo(to)).toString()).not.toMatch(/^bcc/im);
    expect(stack.smtp.to('eve@example.test')).toEqual([]);
  });
});

describe('lists', () => {
  test('`to` finds any recipient in any case, in pages, and only in this account', async () => {
    const [owner, other] = [await stack.account(), await stack.account()];
    const ann = `ann+${newAddress()}`;
    const wait = { scheduled_at: 'in 1 hour' };
    const ids = [];
    for (const fields of [{ to: `Ann <${ann}>` }, { cc: ann.toUpperCase() }, { bcc: ann }]) {
      ids.unshift((await send(owner, { ...fields, ...wait })).id);
      await send(owner, { to: `jo${ann}`, ...wait });
      await send(other, { ...fields, ...wait });
    }
    const page = async (query: string) => {
      const { body } = await owner.get(`/emails?to=${encodeURIComponent(ann)}&${query}`);
      return [body.data.map(({ id }) => id), body.has_more];
    };
    const expectPages = async () => {
      expect(await page('limit=2')).toEqual([ids.slice(0, 2), true]);
      expect(await page(`after=${ids[1]}`)).toEqual([[ids[2]], false]);
      expect(await page(`limit=1&before=${ids[2]}`)).toEqual([[ids[1]], true]);
    };
    await expectPages();

    // Enough newer mail that these are found through the indexes.
    await stack.sql(
      `INSERT INTO emails SELECT (jsonb_populate_record(e, jsonb_build_object(
         'id', 'f' || substr(gen_random_uuid()::text, 2), 'envelope_to', '{x@example.test}'))).*
       FROM emails e, generate_series(1, 5001) WHERE id = $1`,
      [ids[0]],
    );
    await expectPages();
    expect((await owner.get('/emails?to=ann')).status).toBe(422);
  });

  test('every list refuses an unknown parameter, and takes an empty one as left out', async () => {
    const [email, hook] = [await send(account), await idOf('/webhooks', HOOK)];
    const nested = [`/emails/${email.id}/attachments`, `/webhooks/${hook}/events`];
    const top = ['/emails', '/domains', '/api-keys', '/templates', '/webhooks', '/suppressions'];
    for (const path of [...top, ...nested]) {
      expect((await account.get(`${path}?status=sent`)).body).toEqual({
        statusCode: 422,
        name: 'validation_error',
        message: 'status is not a known query parameter',
      });
      expect((await account.get(`${path}?limit=5&before=&after=`)).status).toBe(200);
    }
    expect((await account.get('/suppressions?origin=manual&limit=5')).status).toBe(200);
  });

  test('keys are listed whole unless a page is asked for', async () => {
    const owner = await stack.account();
    for (let made = 0; made < 21; made++) await owner.post('/api-keys', { name: 'One of many' });
    expect((await owner.get('/api-keys')).body.data).toHaveLength(22);
  });
});

test.each([
  ['resend-php/1.10.0', 'validation_error'],
  ['resend-sdk/0.11.0.0 dotnet/8.0.0', 'validation_error'],
  ['resend-python:2.39.0', 'not_supported'],
])('%s gets an error name that it can read', async (agent, name) => {
  const { body } = await account.get('/contacts', { headers: { 'user-agent': agent } });
  expect(body).toEqual({ statusCode: 422, name, message: expect.stringContaining('Contacts') });
});

describe('custom headers in webhooks', () => {
  const headers = { 'X-Metadata': '{"user": "u-1234"}', 'X-Tags': '["welcome"]' };
  const listed = Object.entries(headers).map(([name, value]) => ({ name, value }));

  async function subscriber() {
    const [owner, receiver] = [await stack.account(), await startReceiver(stack)];
    const events = ['email.sent', 'email.scheduled'];
    const { id } = (await owner.post('/webhooks', { endpoint: receiver.url, events })).body;
    const eventAbout = (email) =>
      until(() => receiver.requests.find(({ event }) => event.data.email_id === email.id));
    const stored = async ({ headers }) =>
      (await owner.get(`/webhooks/${id}/events/${headers['svix-id']}`)).body.payload.data;
    return { owner, eventAbout, stored };
  }

  test('are a list, as django-anymail reads them, and absent if there are none', async () => {
    const { owner, eventAbout } = await subscriber();
    for (const more of [{}, { scheduled_at: 'in 1 hour' }]) {
      const { event } = await eventAbout(await send(owner, { headers, ...more }));
      expect(event.data.headers).toEqual(listed);
    }
    const { event } = await eventAbout(await send(owner, { headers: {} }));
    expect(event.data).not.toHaveProperty('headers');
  });

  test('go when a recipient is erased', async () => {
    const { owner, eventAbout, stored } = await subscriber();
    const email = await send(owner, { headers });
    const request = await eventAbout(email);
    await reaches(owner, email, 'sent');
    expect((await stored(request)).headers).toEqual(listed);
    await owner.post('/api/v1/erasures', { email: email.to });
    expect(await stored(request)).not.toHaveProperty('headers');
  });

  test('go with the content, when retention removes it', async () => {
    const { owner, eventAbout, stored } = await subscriber();
    const email = await send(owner, { headers });
    const request = await eventAbout(email);
    await reaches(owner, email, 'sent');
    await removeEmailContent({ query: (text, values) => stack.sql(text, values) }, [email.id]);
    expect(await stored(request)).toMatchObject({ subject: email.subject });
    expect(await stored(request)).not.toHaveProperty('headers');
  });
});
