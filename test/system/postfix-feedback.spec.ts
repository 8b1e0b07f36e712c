import { createTransport } from 'nodemailer';
import { columnsHolding } from '../support/database-search.js';
import { BOUNCE_DOMAIN, dsn } from '../support/feedback.js';
import { freePort, startStack, until } from '../support/index.js';
import { newAddress, reaches, send } from '../support/mail.js';
import { startPostfix } from '../support/postfix.js';

let stack, postfix, link, account;

// Postfix hands mail on to the sink, and sends its own reports to the feedback port. Addresses at
// mailboxes.example.test end in Postfix itself, which then reports them as delivered.
beforeAll(async () => {
  stack = await startStack({
    async env(stack) {
      const port = await freePort();
      postfix = await startPostfix(stack.smtp.port, {
        relay_domains: BOUNCE_DOMAIN,
        smtpd_recipient_restrictions: `check_recipient_access inline:{ ${BOUNCE_DOMAIN}=reject_unverified_recipient }`,
        address_verify_poll_delay: '1s',
        address_verify_poll_count: '20',
        transport_maps: `inline:{ ${BOUNCE_DOMAIN}=smtp:[127.0.0.1]:${port}, mailboxes.example.test=discard: }`,
        virtual_alias_maps: 'inline:{ moved@example.test=gone-too@example.test }',
      });
      stack.defer(postfix.remove);
      link = await stack.proxy(postfix.url);
      const SMTP_URL = `${link.url}?dsn=success`;
      return { SMTP_URL, BOUNCE_DOMAIN, SMTP_FEEDBACK_PORT: port, PRINT_URL: undefined };
    },
  });
  stack.smtp.on('rcpt', ({ address }) => {
    if (address.startsWith('gone')) return '550 5.1.1 No such user';
    if (address.startsWith('full')) return '552 5.2.2 Mailbox full';
  });
  account = await stack.account();
});
afterAll(() => stack?.stop());

async function verdictOn({ id }) {
  const headers = { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` };
  const { text } = await stack.anonymous.get(`/admin/emails/${id}`, { headers });
  return /<h2>(.*?)<\/h2>/.exec(text)[1];
}

const suppressionOf = (address) => account.get(`/suppressions/${address}`);

test("Postfix's DSN makes an email bounced, and the next one to that address is suppressed", async () => {
  const email = await send(account, { to: 'gone@example.test' });
  const { recipients, events } = await reaches(account, email, 'bounced');
  expect(recipients[0]).toMatchObject({
    status: 'bounced',
    reply: expect.stringMatching(/5\.1\.1/),
  });
  expect(events).toMatchObject([{ type: 'bounced', source: 'mail', recipient: email.to }]);
  expect((await suppressionOf(email.to)).body).toMatchObject({
    origin: 'bounce',
    source_id: email.id,
  });
  expect(await verdictOn(email)).toBe('Sent once; it bounced');
  await reaches(account, await send(account, { to: email.to }), 'suppressed');
});

test('each recipient gets its own fate, through an alias too, and a full mailbox is not suppressed', async () => {
  const to = ['ann@mailboxes.example.test', 'full@example.test', 'moved@example.test'];
  const email = await send(account, { to });
  await until(async () => {
    const { recipients } = (await account.get(`/emails/${email.id}`)).body;
    expect(recipients.map(({ status }) => status)).toEqual(['delivered', 'bounced', 'bounced']);
    return true;
  });
  const suppressions = await Promise.all(to.map(suppressionOf));
  expect(suppressions.map(({ status }) => status)).toEqual([404, 404, 200]);
  expect(await verdictOn(email)).toBe('Sent once; it bounced for some');
});

test("as the domain's MX, Postfix passes on a bounce and takes no mail that it would have to return", async () => {
  const email = await send(account, { to: newAddress() });
  const copy = await until(() => stack.smtp.to(email.to)[0]);
  const mx = createTransport({ url: postfix.url, ignoreTLS: true });
  const raw = dsn(email.to, 'failed', '5.2.2', '552 Mailbox full');
  await expect(
    mx.sendMail({ envelope: { from: 'forged@example.test', to: `anyone@${BOUNCE_DOMAIN}` }, raw }),
  ).rejects.toThrow(/takes only reports/);
  await mx.sendMail({ envelope: { from: '', to: copy.from }, raw });
  await reaches(account, email, 'bounced');
});

test('a success DSN settles an unknown, with one copy sent', async () => {
  // The sink holds the message, so that Postfix has nothing to report until it is unknown.
  const release = stack.smtp.stall('dot');
  const cut = link.cutAfter(/(^|\n)\.\r\n$/);
  const email = await send(account, { to: newAddress() });
  await cut;
  await reaches(account, email, 'unknown');
  release();
  const { events, attempt } = await reaches(account, email, 'sent');
  expect(events).toMatchObject([{ type: 'relayed', source: 'mail' }]);
  await postfix.drained();
  expect([attempt, stack.smtp.to(email.to).length]).toEqual([1, 1]);
});

test("retention removes a report's words, and keeps what it meant", async () => {
  stack.smtp.on('rcpt', ({ address }) =>
    address.startsWith('old') ? '550 5.2.1 Zelda has left' : undefined,
  );
  const email = await send(account, { to: 'old@example.test' });
  await reaches(account, email, 'bounced');
  expect(await columnsHolding(stack, 'Zelda')).toContain('email_events.detail');
  await stack.sql(`UPDATE emails SET created_at = now() - interval '2 days';
    UPDATE handovers SET updated_at = now() - interval '2 days'`);
  await stack.workers[0].restart({ RETENTION_DAYS: '1' });
  await until(async () => (await columnsHolding(stack, 'Zelda')).length === 0);
  expect((await reaches(account, email, 'bounced')).events).toMatchObject([{ message: null }]);
});
