import { setTimeout as sleep } from 'node:timers/promises';
import { readRelayConfigs } from '../../libs/email/relays/relay-config.js';
import { SmtpRelay } from '../../libs/email/relays/smtp-relay.js';
import { readAttempt } from '../../libs/email/messages/delivery/read-attempt.js';
import { afterAttempt } from '../../libs/email/messages/delivery/verdict.js';

import { times } from '../support/mail.js';
import { startSmtpSink } from '../support/smtp-sink.js';
import { until } from '../support/until.js';

let smtp, relay;

async function start(options = {}) {
  smtp = await startSmtpSink(options);
  const smtpUrl = smtp.url.replace('//', '//user:password@');
  relay = new SmtpRelay('main', readRelayConfigs({ smtpUrl, smtpConnections: 20 })[0].target);
}
afterEach(async () => {
  relay.close();
  await smtp.stop();
});

const send = (to = 'reader@example.test', maxSilenceMs = 60_000, more = {}) =>
  relay.send({
    from: 'shop@example.test',
    to: [to],
    message: Buffer.from('Subject: Hello\r\n\r\nHello\r\n'),
    needsUtf8: false,
    beforeDot: () => Promise.resolve(),
    abandoned: () => false,
    maxSilenceMs: () => maxSilenceMs,
    ...more,
  });

test('a relay that allows two connections gets all the mail over those', async () => {
  await start({ maxClients: 2 });
  const first = await Promise.all(times(2, () => send()));
  const rest = await Promise.all(times(8, () => send()));
  expect([...first, ...rest].map(({ ending }) => ending)).toEqual(times(10, () => 'accepted'));
  expect([smtp.messages.length, smtp.seen.auth]).toEqual([10, 2]);
  expect(relay.outage()).toBeUndefined();
});

test("a relay's limit on connections is learned, and lifted once it takes another", async () => {
  await start({ maxClients: 2 });
  for (const count of [2, 3]) await Promise.all(times(count, () => send()));
  expect(relay.connectionLimit).toBe(2);
  smtp.server.options.maxClients = 10;
  await until(() => relay.connectionLimit === Infinity);
  expect(smtp.messages).toHaveLength(5);
});

test('a relay that offers no login holds the mail, and is not left to bounce it', async () => {
  await start({ disabledCommands: ['AUTH', 'STARTTLS'] });
  smtp.on('rcpt', '554 5.7.1 Relay access denied');
  expect((await send()).ending).toBe('unreachable');
  expect(relay.outage()).toMatch(/SMTP_URL has a login/);
});

test.each([
  ['rcpt', '530 5.7.0 Log in to reach that domain'],
  ['rcpt', '535 5.7.8 Not with this login'],
  ['dot', '534 5.7.9 Not with this login'],
])('at %s, "%s" defers that email and stops no other', async (stage, reply) => {
  await start();
  smtp.once(stage, reply);
  const email = { envelopeTo: ['far@example.test'], resendOnUnknown: false };
  const reading = readAttempt(email.envelopeTo, 'main', await send('far@example.test'));
  const outcome = afterAttempt(email, { results: {} }, email.envelopeTo, reading, '');
  expect(outcome).toMatchObject({ state: 'queued', progress: { deferrals: 1 } });
  expect((await send()).ending).toBe('accepted');
  expect(smtp.seen.auth).toBe(2);
});

test('a relay that ends each connection after two messages refuses none', async () => {
  await start();
  smtp.on('mail', ({ session }) => (session.transaction > 2 ? '421 4.7.0 Reconnect' : undefined));
  for (let count = 0; count < 5; count++) expect((await send()).ending).toBe('accepted');
  expect([smtp.messages.length, smtp.seen.auth]).toEqual([5, 3]);
});

test('silence ends a send before the dot, and never after it', async () => {
  await start();
  smtp.stall('rcpt');
  expect((await send(undefined, 100)).ending).toBe('stalled');
  smtp.reset();
  smtp.on('dot', () => sleep(1300));
  expect((await send(undefined, 100)).ending).toBe('accepted');
});

describe('a dead list', () => {
  const DEAD = 'nobody@example.test';
  async function startRefusing() {
    await start();
    smtp.on('rcpt', ({ address }) => (address === DEAD ? '550 5.1.1 User unknown' : undefined));
    await Promise.all(times(6, () => send()));
  }
  const sendDead = (each) =>
    Promise.all(
      times(6, async () => {
        for (let count = 0; count < each; count++)
          expect((await send(DEAD)).ending).toBe('refused');
      }),
    );

  test('wears out connections, which are replaced without ever being more', async () => {
    await startRefusing();
    const refusals = {};
    let mostOpen = 0;
    smtp.on('mail', ({ session }) => {
      refusals[session.id] = (refusals[session.id] ?? 0) + 1;
      mostOpen = Math.max(mostOpen, smtp.server.connections.size);
    });
    await sendDead(15);
    expect([Math.max(...Object.values(refusals)), mostOpen]).toEqual([3, 6]);
    expect(relay.isShortOfConnections).toBe(false);
  });

  test('in one email wears out its connection at once', async () => {
    await start();
    smtp.on('rcpt', '550 5.1.1 User unknown');
    await send(DEAD, undefined, { to: times(10, (n) => `${n}${DEAD}`) });
    smtp.reset();
    await send();
    expect(smtp.seen.auth).toBe(2);
  });

  test("opens connections of its own, and leaves others' sound ones", async () => {
    await startRefusing();
    await sendDead(3);
    await send();
    await until(() => smtp.server.connections.size < 6);
    for (let count = 0; count < 9; count++) await send(DEAD, undefined, { isLikelyRefused: true });
    await send();
    const [before, after] = smtp.messages.slice(-2).map(({ session }) => session.id);
    expect(after).toBe(before);
  });

  test('leaves half of the connections open at a relay that allows no new ones', async () => {
    await startRefusing();
    smtp.on('connect', '421 4.7.0 Too many connections in a minute');
    await sendDead(15);
    expect([smtp.server.connections.size, relay.isShortOfConnections]).toEqual([3, true]);
    expect((await send()).ending).toBe('accepted');
    smtp.reset();
    await until(() => !relay.isShortOfConnections);
  });
});
