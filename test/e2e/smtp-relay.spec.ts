import { openRelay, readRelayConfigs } from '../../libs/email/relays/index.js';
import { afterAttempt } from '../../libs/email/messages/delivery/verdict.js';
import { until } from '../support/index.js';
import { times } from '../support/mail.js';
import { startSmtpSink } from '../support/smtp-sink.js';

let smtp, relay;

async function start(options = {}) {
  smtp = await startSmtpSink(options);
  const smtpUrl = smtp.url.replace('//', '//user:password@');
  relay = openRelay(readRelayConfigs({ smtpUrl, smtpConnections: 20 })[0]);
}
afterEach(async () => {
  relay.close();
  await smtp.stop();
});

const send = (to = 'reader@example.test') =>
  relay.send({
    from: 'shop@example.test',
    to: [to],
    message: Buffer.from('Subject: Hello\r\n\r\nHello\r\n'),
    needsUtf8: false,
    beforeDot: () => Promise.resolve(),
    abandoned: () => false,
  });

test('a relay that allows two connections gets all the mail over those', async () => {
  await start({ maxClients: 2 });
  const first = await Promise.all(times(2, () => send()));
  const rest = await Promise.all(times(8, () => send()));
  expect([...first, ...rest].map(({ ending }) => ending)).toEqual(times(10, () => 'accepted'));
  expect([smtp.messages.length, smtp.seen.auth]).toEqual([10, 2]);
  expect(relay.trouble()).toBeUndefined();
});

test('a relay that offers no login holds the mail, and is not left to bounce it', async () => {
  await start({ disabledCommands: ['AUTH', 'STARTTLS'] });
  smtp.on('rcpt', '554 5.7.1 Relay access denied');
  expect((await send()).ending).toBe('unreachable');
  expect(relay.trouble()).toMatch(/SMTP_URL has a login/);
});

test.each([
  ['rcpt', '530 5.7.0 Log in to reach that domain'],
  ['rcpt', '535 5.7.8 Not with this login'],
  ['dot', '534 5.7.9 Not with this login'],
])('at %s, "%s" defers that email and stops no other', async (stage, reply) => {
  await start();
  smtp.once(stage, reply);
  const email = { envelopeTo: ['far@example.test'], resendOnUnknown: false };
  const outcome = afterAttempt(email, { results: {} }, await send('far@example.test'));
  expect(outcome).toMatchObject({ state: 'queued', progress: { deferrals: 1 } });
  expect((await send()).ending).toBe('accepted');
  expect(smtp.seen.auth).toBe(2);
});

test('a demand for a login at MAIL holds all mail, until a probe gets through', async () => {
  await start();
  smtp.once('mail', '530 5.7.0 Log in first');
  expect([(await send()).ending, (await send()).ending]).toEqual(['unreachable', 'unreachable']);
  await until(() => relay.trouble() === undefined);
  expect((await send()).ending).toBe('accepted');
});
