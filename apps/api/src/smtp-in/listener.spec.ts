import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { connect as connectTls } from 'node:tls';
import { createTransport } from 'nodemailer';
import { SMTPServer } from 'smtp-server';
import { MemoryBudget } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { log } from '#platform/logging';
import { Intake } from './intake.js';
import { Listener } from './listener.js';

jest.mock('#email/messages', () => ({ MAX_ENCODED_BYTES: 1_000_000 }));
jest.mock('../http/errors.js', () => ({ refusalFor: (error) => error }));

// The library's own test certificate.
const { cert, key } = new SMTPServer({ logger: false, secure: true }).options as any;
const MAIL = { from: 'a@example.test', to: 'b@example.test', text: 'Hi' };
const answer = { resourceIds: ['the-id'], response: null, replayed: false, mismatch: false };
const remote = { isLocal: () => false };

log.level = 'silent';

let listener: Listener;
let port: number;
const submit = jest.fn();
const authenticate = jest.fn(async () => ({ account: { id: 'account' } }) as any);

async function start(options = {}) {
  jest.clearAllMocks();
  submit.mockResolvedValue(answer);
  const intake = new Intake(300_000, new MemoryBudget(200_000, 50));
  listener = new Listener({ intake, authenticate, submit, ...options });
  port = await listener.listen(0, '127.0.0.1');
}
afterEach(() => listener.close());

const send = (mail = {}, options = {}) =>
  createTransport({
    host: '127.0.0.1',
    port,
    auth: { user: 'resend', pass: 'key' },
    tls: { rejectUnauthorized: false },
    ...options,
  }).sendMail({ ...MAIL, ...mail });

/** A client that says exactly what it is told to. `say` gives the whole reply. */
async function dialogue() {
  const socket = connect(port, '127.0.0.1');
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const say = async (command?: string) => {
    if (command) socket.write(`${command}\r\n`);
    let text = '';
    while (!/^\d{3} /m.test(text)) text += `${(await lines.next()).value ?? '000 closed'}\n`;
    return text;
  };
  return { socket, say, greeting: await say() };
}

async function atData() {
  const client = await dialogue();
  await client.say('EHLO client');
  await client.say(`AUTH PLAIN ${btoa('\0resend\0key')}`);
  await client.say('MAIL FROM:<a@example.test>');
  await client.say('RCPT TO:<b@example.test>');
  expect(await client.say('DATA')).toMatch(/^354/);
  return client;
}

test('another host can neither log in nor send before STARTTLS, and can after', async () => {
  await start({ ...remote, certificate: { cert, key } });
  const { say } = await dialogue();
  expect(await say('EHLO client')).not.toContain('AUTH');
  expect(await say(`AUTH PLAIN ${btoa('\0resend\0key')}`)).toMatch(/^5/);
  expect(await say('MAIL FROM:<a@example.test>')).toMatch(/^530/);
  expect(authenticate).not.toHaveBeenCalled();
  expect((await send()).response).toContain('the-id');
});

test('a command sent in the clear behind STARTTLS is never run', async () => {
  await start({ certificate: { cert, key } });
  const { socket, say } = await dialogue();
  await say('EHLO client');
  expect(await say(`STARTTLS\r\nAUTH PLAIN ${btoa('\0resend\0key')}`)).toMatch(/^220/);
  const secured = connectTls({ socket, rejectUnauthorized: false });
  secured.write('NOOP\r\n');
  expect(String((await once(secured, 'data'))[0])).toMatch(/^250 OK/);
  secured.destroy();
  expect(authenticate).not.toHaveBeenCalled();
});

test('with no certificate, another host is turned away', async () => {
  await start(remote);
  expect((await dialogue()).greeting).toMatch(/^554 .*TLS/);
});

test('TLS can start with the first byte', async () => {
  await start({ ...remote, certificate: { cert, key }, implicitTls: true });
  expect((await send({}, { secure: true })).response).toContain('the-id');
});

test.each([
  [429, 451],
  [503, 451],
  [403, 550],
  [422, 554],
])('what is %d over HTTP is %d', async (status, responseCode) => {
  await start();
  submit.mockRejectedValue(new Refusal(status, 'code', 'Why'));
  await expect(send()).rejects.toMatchObject({ responseCode });
});

test('a message is refused when too large, and put off when others fill the memory', async () => {
  await start();
  const sized = (bytes) => ({ text: `${'x'.repeat(48)}\r\n`.repeat(bytes / 50) });
  await expect(send(sized(350_000))).rejects.toMatchObject({ responseCode: 552 });

  let release;
  const held = new Promise((holding) =>
    submit.mockImplementationOnce(() => new Promise((resolve) => holding((release = resolve)))),
  );
  const first = send(sized(250_000));
  await held;
  await expect(send(sized(250_000))).rejects.toMatchObject({ responseCode: 452 });
  await send();
  release(answer);
  await first;
  await send(sized(250_000));
  expect(submit).toHaveBeenCalledTimes(3);
});

describe('limits', () => {
  const limits = { maxPerLane: 2, maxKeyless: 2, keylessMs: 60_000 };

  test.each([false, true])('idle strangers make way for a sender (TLS: %s)', async (secure) => {
    await start({ limits, certificate: { cert, key }, implicitTls: secure });
    const idle = [1, 2].map(() => connect(port, '127.0.0.1').resume());
    await Promise.all(idle.map((socket) => once(socket, 'connect')));
    const firstClosed = once(idle[0], 'close');
    expect((await send({}, { secure })).response).toContain('the-id');
    await firstClosed;
    expect(idle[1].destroyed).toBe(false);
    idle[1].destroy();
  });

  test('strangers never displace a client that has logged in', async () => {
    await start({ limits });
    const client = await atData();
    const strangers = [await dialogue(), await dialogue(), await dialogue()];
    expect(await strangers[0].say()).toMatch(/^421 Too many/);
    expect(await client.say('From: a@example.test\r\n\r\nHi\r\n.')).toMatch(/^250/);
  });

  test('a client that does not log in is dismissed', async () => {
    await start({ limits: { ...limits, keylessMs: 1 } });
    expect((await dialogue()).greeting).toMatch(/^421 .*too long/);
  });

  test('a message that stalls loses its memory, and is put off', async () => {
    const hold = { grow: () => undefined, release: undefined };
    const released = new Promise((resolve) => (hold.release = resolve));
    await start({ intake: new Intake(300_000, { open: () => hold } as any, 20) });
    const { say } = await atData();
    await released;
    expect(await say('From: a@example.test\r\n\r\nHi\r\n.')).toMatch(/^451 .*too slowly/);
    expect(submit).not.toHaveBeenCalled();
  });
});

test('a message cut short is not submitted', async () => {
  await start();
  const { socket } = await atData();
  await once(socket.end('From: a@example.test\r\n\r\nHalf'), 'close');
  await listener.close();
  expect(submit).not.toHaveBeenCalled();
});

test('closing answers the message under way and dismisses idle clients', async () => {
  await start();
  const [idle, busy] = [await dialogue(), await atData()];
  const closed = listener.close();
  expect(await idle.say()).toMatch(/^421/);
  expect(await busy.say('From: a@example.test\r\n\r\nHi\r\n.')).toMatch(/^250/);
  expect(await busy.say()).toMatch(/^421/);
  await closed;
});
