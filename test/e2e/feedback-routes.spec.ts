import { once } from 'node:events';
import { request } from 'node:http';
import { createTransport } from 'nodemailer';
import {
  BOUNCE_DOMAIN,
  dsn,
  FEEDBACK_PASSWORD,
  postEvents,
  postMail,
  sendgridEvent,
} from '../support/feedback.js';
import { freePort, startStack, until } from '../support/index.js';
import { reaches, send } from '../support/mail.js';
import { startReceiver } from '../support/receiver.js';

const ROUTES = ['ses', 'postmark', 'mailgun', 'sendgrid', 'brevo', 'mail?to=a@example.test'];
const MB = 1024 * 1024;
const basic = (credentials: string) => `Basic ${btoa(credentials)}`;
const authorization = basic(`anyone:${FEEDBACK_PASSWORD}`);

let stack, account, port;

beforeAll(async () => {
  port = await freePort();
  stack = await startStack({
    proxy: ['postgres'],
    env: ({ smtp }) => ({
      SMTP_URL: `${smtp.url}?provider=sendgrid`,
      PRINT_URL: undefined,
      ALLOW_PRIVATE_URLS: 'true',
      SMTP_FEEDBACK_PORT: port,
      BOUNCE_DOMAIN,
      FEEDBACK_PASSWORD,
    }),
  });
  account = await stack.account();
});
afterAll(() => stack?.stop());

async function sentEmail() {
  const email = await send(account);
  await reaches(account, email, 'sent');
  const [copy] = stack.smtp.to(email.to);
  const bounce = dsn(email.to, 'failed', '5.1.1', '550 5.1.1 No such user');
  return { ...email, copy, bounce, echo: sendgridEvent(copy, '').sendonce_id };
}

const lastEvent = async ({ id }) => (await account.get(`/emails/${id}`)).body.last_event;
const post = (route: string, body, headers = {}) =>
  stack.anonymous.post(`/feedback/${route}`, body, { headers: { authorization, ...headers } });

/** The reply code, with the null sender. */
const mailTo = (to: string, raw: string) =>
  createTransport({ host: '127.0.0.1', port })
    .sendMail({ envelope: { from: '', to }, raw })
    .then(
      () => 250,
      (error) => error.responseCode,
    );

/** The answer to a request whose body is announced and never sent. */
async function answerBeforeBody(route: string, headers: object) {
  const pending = request(`${stack.url}/feedback/${route}`, { method: 'POST', headers });
  pending.flushHeaders();
  const [response] = await once(pending, 'response');
  pending.destroy();
  return response;
}

describe('over HTTP', () => {
  test.each(ROUTES)('%s challenges a stranger before it reads the body', async (route) => {
    for (const given of [
      '',
      basic('anyone:wrong'),
      basic(FEEDBACK_PASSWORD),
      `Bearer ${account.apiKey}`,
    ]) {
      const { statusCode, headers } = await answerBeforeBody(route, {
        authorization: given,
        'content-length': 100,
      });
      expect([statusCode, headers['www-authenticate']]).toEqual([
        401,
        expect.stringMatching(/^Basic realm=/),
      ]);
    }
  });

  test.each(ROUTES)('%s refuses a body past its limit at once', async (route) => {
    const answer = await answerBeforeBody(route, { authorization, 'content-length': 61 * MB });
    expect(answer.statusCode).toBe(413);
  });

  test('a body of no stated length is refused once it passes the limit', async () => {
    const pending = request(`${stack.url}/feedback/brevo`, {
      method: 'POST',
      headers: { authorization },
    });
    pending.write(Buffer.alloc(6 * MB, ' '));
    const [response] = await once(pending, 'response');
    pending.on('error', () => undefined).destroy();
    expect(response.statusCode).toBe(413);
  });

  test('events are held to the same 100,000 values as any other JSON', async () => {
    expect(await post('sendgrid', Array(40_000).fill({}))).toMatchObject({ status: 200 });
    expect(await post('sendgrid', Array(60_000).fill({}))).toMatchObject({
      status: 413,
      text: expect.stringContaining('too many values'),
    });
  });

  const sesEvent = (to, id) => ({
    eventType: 'Delivery',
    mail: { tags: { sendonce_id: [id] } },
    delivery: { recipients: [to] },
  });
  test.each([
    ['ses', sesEvent],
    ['ses', (to, id) => ({ Type: 'Notification', Message: JSON.stringify(sesEvent(to, id)) })],
    [
      'postmark',
      (to, id) => ({ RecordType: 'Delivery', Recipient: to, Metadata: { sendonce_id: id } }),
    ],
    [
      'mailgun',
      (to, id) => ({
        'event-data': { event: 'delivered', recipient: to, 'user-variables': { sendonce_id: id } },
      }),
    ],
    ['brevo', (to, id) => ({ event: 'delivered', email: to, 'X-Mailin-custom': id })],
  ])('%s has committed its event when it answers, even as text/plain', async (route, eventOf) => {
    const email = await sentEmail();
    const body = JSON.stringify(eventOf(email.to, email.echo));
    const answer = await post(route, body, { 'content-type': 'text/plain; charset=UTF-8' });
    expect(answer).toMatchObject({ status: 200, body: { reports: 1 } });
    expect(await lastEvent(email)).toBe('delivered');
  });

  test('a batch survives an event with a NUL and a byte that is not UTF-8', async () => {
    const [odd, plain] = await Promise.all([sentEmail(), sentEmail()]);
    const events = [
      null,
      sendgridEvent(odd.copy, 'bounce', { reason: '550 Empf\xe4nger\0' }),
      sendgridEvent(plain.copy, 'delivered'),
    ];
    const answer = await post('sendgrid', Buffer.from(JSON.stringify(events), 'latin1'));
    expect(answer).toMatchObject({ status: 200, body: { reports: 2 } });
    expect([await lastEvent(odd), await lastEvent(plain)]).toEqual(['bounced', 'delivered']);
  });

  test('bad input is named', async () => {
    expect(await post('brevo', '{')).toMatchObject({
      status: 400,
      text: expect.stringContaining('JSON'),
    });
    expect(await post('mail', 'Hello')).toMatchObject({
      status: 422,
      text: expect.stringContaining('?to='),
    });
  });

  test('a subscription is not confirmed at a host other than SNS', async () => {
    const receiver = await startReceiver(stack);
    const SubscribeURL = `${receiver.url}?Action=ConfirmSubscription`;
    const answer = await post('ses', { Type: 'SubscriptionConfirmation', SubscribeURL });
    expect([answer.status, receiver.requests]).toEqual([422, []]);
  });

  test('a pipe may send a bounce with a large email in it, under any type', async () => {
    const email = await sentEmail();
    const answer = await post(`mail?to=${email.copy.from}`, email.bounce + 'text\r\n'.repeat(MB), {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect([answer.status, await lastEvent(email)]).toEqual([200, 'bounced']);
  });
});

describe('the SMTP port', () => {
  test('has committed a bounce when it answers, and sends no mail', async () => {
    const email = await sentEmail();
    const sentBefore = stack.smtp.messages.length;
    expect(
      await mailTo(email.copy.from, email.bounce + `${'x'.repeat(900)}\r\n`.repeat(1000)),
    ).toBe(250);
    expect(await lastEvent(email)).toBe('bounced');
    expect((await account.get(`/suppressions/${email.to}`)).status).toBe(200);
    expect(stack.smtp.messages).toHaveLength(sentBefore);
  });

  test('takes an auto-reply, which changes nothing', async () => {
    const email = await sentEmail();
    const away = `From: ${email.to}\r\nSubject: Out of office\r\n\r\nNothing can be delivered.\r\n`;
    expect([await mailTo(email.copy.from, away), await lastEvent(email)]).toEqual([250, 'sent']);
  });

  test('refuses every address that is not signed', async () => {
    const email = await sentEmail();
    const altered = email.copy.from.replace(/.(?=@)/, (last) => (last === '0' ? '1' : '0'));
    for (const to of [altered, `postmaster@${BOUNCE_DOMAIN}`, email.to])
      expect(await mailTo(to, email.bounce)).toBe(550);
    expect(await lastEvent(email)).toBe('sent');
  });
});

test('while the database is down every way in asks for a retry, which then counts', async () => {
  const email = await sentEmail();
  const { copy, bounce } = email;
  stack.proxies.postgres.refuse();
  try {
    const [smtp, pipe, webhook] = await Promise.all([
      mailTo(copy.from, bounce),
      postMail(stack, copy.from, bounce),
      postEvents(stack, [sendgridEvent(copy, 'delivered')]),
    ]);
    expect([smtp, pipe.status, webhook.status]).toEqual([451, 503, 503]);
  } finally {
    stack.proxies.postgres.restore();
  }
  await until(async () => (await mailTo(copy.from, bounce)) === 250);
  expect(await lastEvent(email)).toBe('bounced');
});
