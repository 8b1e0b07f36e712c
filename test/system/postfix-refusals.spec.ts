import { startStack, until } from '../support/index.js';
import { finalCopies, newAddress, newEmail, reaches, send, times } from '../support/mail.js';
import { startPostfix } from '../support/postfix.js';
import { startReceiver } from '../support/receiver.js';
import { startSmtpSink } from '../support/smtp-sink.js';

const PASSWORD = 'p@ss word/1+%';
const LOGIN = `shop:${encodeURIComponent(PASSWORD)}@`;
const DENY_RELAYING = { smtpd_relay_restrictions: 'reject_unauth_destination' };

// These are all one Postfix. A name for each test keeps what a worker learns in one out of the next.
const RELAYS = {
  denying: 'smtp://',
  first: 'smtp://',
  senders: 'smtp://',
  mailboxes: 'smtp://',
  worded: 'smtp://',
  recipients: 'smtp://',
  message_rate: 'smtp://',
  recipient_rate: 'smtp://',
  connection_rate: 'smtp://',
  starttls: `smtp://${LOGIN}`,
  smtps: `smtps://${LOGIN}`,
  wrong_password: 'smtp://shop:wrong@',
  no_login: 'smtp://',
};
let stack, postfix, spare, withLogin, account, failures, logStart;

beforeAll(async () => {
  stack = await startStack({
    workers: 2,
    async env(stack) {
      postfix = await startPostfix(stack.smtp.port);
      stack.defer(postfix.remove);
      spare = await startSmtpSink();
      stack.defer(() => spare.stop());
      withLogin = await postfix.requireLogin('shop', PASSWORD);
      const { host } = new URL(postfix.url);
      const urls = Object.entries(RELAYS).map(([name, start]) => `${start}${host}?name=${name}`);
      return {
        SMTP_URL: [...urls, `${spare.url}?name=spare`].join(' '),
        SMTP_CONNECTIONS: 3,
        NODE_EXTRA_CA_CERTS: withLogin.smtpd_tls_cert_file,
        ALLOW_PRIVATE_URLS: 1,
        PRINT_URL: undefined,
      };
    },
  });
});
afterAll(() => stack?.stop());

const useRelays = (...names) =>
  stack.sql('UPDATE accounts SET relays = $2 WHERE id = $1', [account.id, names]);

/** Restarts Postfix with these settings, and makes an account that uses those relays. */
async function setUp(settings, ...relays) {
  await postfix.restart(settings);
  logStart = postfix.log().length;
  account = await stack.account();
  await useRelays(...relays);
  failures = await startReceiver(stack);
  const events = ['email.failed', 'email.bounced'];
  await account.post('/webhooks', { endpoint: failures.url, events });
}

async function sendBatch(count, more = () => ({})) {
  const emails = times(count, () => newEmail(more()));
  const { body } = await account.post('/emails/batch', emails);
  return emails.map((email, index) => ({ ...email, ...body.data[index] }));
}

const timesLogged = (text) => postfix.log().slice(logStart).split(text).length - 1;
const suppressed = async () =>
  (await account.get('/suppressions?limit=100')).body.data.map(({ email }) => email).sort();

/** Gives the first one's reply. */
async function allReach(emails, event) {
  const shown = await Promise.all(emails.map((email) => reaches(account, email, event)));
  return shown[0].recipients[0].reply;
}

/** Checks that each recipient has one copy, over both relays, and gives how many the spare took. */
async function expectOneCopyEach(emails) {
  await finalCopies(stack, account, []);
  const addresses = emails.flatMap(({ to, cc = [] }) => [to, cc].flat());
  const copies = () => addresses.map((to) => stack.smtp.to(to).length + spare.to(to).length);
  await allReach(emails, 'sent');
  await until(() => !copies().includes(0));
  await postfix.drained();
  expect(copies()).toEqual(addresses.map(() => 1));
  return addresses.filter((to) => spare.to(to).length > 0).length;
}

async function expectUnharmed(emails) {
  const bySpare = await expectOneCopyEach(emails);
  expect([failures.requests, await suppressed()]).toEqual([[], []]);
  return bySpare;
}

describe('refusals', () => {
  test('mail waits while relaying is denied, and goes after a reload mends that', async () => {
    await setUp(DENY_RELAYING, 'denying');
    const emails = await sendBatch(30);
    expect(await allReach(emails, 'delivery_delayed')).toMatch(/554 5.7.1 .*Relay access denied/);
    postfix.reload();
    await expectUnharmed(emails);
  });

  test('mail moves to a second relay meanwhile, and comes back', async () => {
    await setUp(DENY_RELAYING, 'first', 'spare');
    expect(await expectUnharmed(await sendBatch(30))).toBe(30);
    expect(timesLogged('Relay access denied')).toBeGreaterThan(0);
    await postfix.restart();
    await until(async () => (await expectUnharmed([await send(account)])) === 0, { interval: 200 });
  });

  test("a refused sender waits, and stops none of the account's other mail", async () => {
    const from = 'blocked@example.test';
    const refusal = { smtpd_sender_restrictions: `check_sender_access inline:{ ${from}=REJECT }` };
    await setUp(refusal, 'senders');
    const held = await sendBatch(10, () => ({ from }));
    expect(await allReach(held, 'delivery_delayed')).toMatch(/Sender address rejected/);
    const others = await sendBatch(20);
    await allReach(others, 'sent');
    await allReach(held, 'delivery_delayed');
    await postfix.restart();
    await expectUnharmed([...held, ...others]);
  });

  test.each([
    ['mailboxes', '550 5.1.1 User unknown'],
    ['worded', '550 5.1.1 Postilaatikkoa ei ole'],
  ])('a run of dead mailboxes bounces, and good mail goes: %s, "%s"', async (relay, reply) => {
    const smtpd_recipient_restrictions = `check_recipient_access regexp:{ {/^dead-/ ${reply}} }`;
    await setUp({ smtpd_recipient_restrictions }, relay);
    // Enough for one connection to pass Postfix's limit of 20 errors.
    const dead = await sendBatch(80, () => ({ to: `dead-${newAddress()}` }));
    await finalCopies(stack, account, []);
    expect(await allReach(dead, 'bounced')).toContain(reply.slice(10));
    expect(timesLogged('too many errors')).toBe(0);
    await expectOneCopyEach(await sendBatch(10));
    expect(await suppressed()).toEqual(dead.map(({ to }) => to).sort());
  });

  test('recipients past smtpd_recipient_limit go in further transactions', async () => {
    await setUp({ smtpd_recipient_limit: 20 }, 'recipients');
    const email = await send(account, { to: times(50, newAddress), cc: times(15, newAddress) });
    await expectUnharmed([email]);
    expect(
      postfix
        .log()
        .slice(logStart)
        .match(/(?<=nrcpt=)\d+/g),
    ).toEqual(['20', '20', '20', '5']);
  });
});

describe("anvil's limits", () => {
  const anvil = { anvil_rate_time_unit: '1s', smtpd_client_event_limit_exceptions: '' };

  test.each([
    ['message_rate', 15, 'Message delivery request rate limit exceeded'],
    ['recipient_rate', 15, 'Recipient address rate limit exceeded'],
    ['connection_rate', 2, 'Connection rate limit exceeded'],
  ])(
    '%s of %d a second: all goes, with fewer refusals than emails',
    async (relay, limit, warning) => {
      await setUp({ ...anvil, [`smtpd_client_${relay}_limit`]: limit }, relay);
      await expectUnharmed(await sendBatch(60));
      expect(timesLogged(warning)).toBeGreaterThan(0);
      expect(timesLogged(warning)).toBeLessThan(60);
    },
  );
});

describe('TLS and a login required', () => {
  test.each([
    ['starttls', 'no'],
    ['smtps', 'yes'],
  ])('the right password sends, by %s', async (relay, smtpd_tls_wrappermode) => {
    await setUp({ ...withLogin, smtpd_tls_wrappermode }, relay);
    const emails = await sendBatch(10);
    await expectUnharmed(emails);
    // RFC 3848's name for SMTP with TLS and a login.
    for (const { to } of emails) expect(String(stack.smtp.to(to)[0].raw)).toContain('with ESMTPSA');
  });

  test.each([
    ['wrong_password', /535 5.7.8/],
    ['no_login', /554 5.7.1 .*Access denied/],
  ])('%s: mail waits with the reason, and then takes a second relay', async (relay, reason) => {
    await setUp(withLogin, relay);
    const emails = await sendBatch(10);
    expect(await allReach(emails, 'delivery_delayed')).toMatch(reason);
    await useRelays(relay, 'spare');
    expect(await expectUnharmed(emails)).toBe(10);
  });
});
