import { once } from 'node:events';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { setImmediate as nextPass } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import { LimitedServer } from './limited-server.js';

const CLIENTS = 20;
const COMMANDS = 30;
/** What each command costs by the mocked clock, so that a slice of 10 ms has room for three. */
const COMMAND_MS = 4;

afterEach(() => void jest.restoreAllMocks());

test.each([
  ['that have not logged in', undefined],
  ['of one account', 'account'],
])('connections %s share one slice of each pass, however they pipeline', async (_, lane) => {
  let answered = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => answered * COMMAND_MS);
  const server: LimitedServer = new LimitedServer(
    {
      logger: false,
      authOptional: true,
      disableReverseLookup: true,
      onConnect: (session, done) => {
        if (lane) server.assign(session, lane);
        done();
      },
      onMailFrom: (_address, _session, done) => {
        answered++;
        done(new Error('No'));
      },
    },
    { maxPerLane: CLIENTS, maxKeyless: CLIENTS, keylessMs: 60_000 },
  );
  const listening = server.listen(0, '127.0.0.1');
  await once(listening, 'listening');
  const { port } = listening.address() as AddressInfo;
  const clients: Socket[] = Array.from({ length: CLIENTS }, () => connect(port, '127.0.0.1'));
  await Promise.all(clients.map((client) => once(client, 'data')));

  for (const client of clients) {
    client.write(`EHLO a\r\n${'MAIL FROM:<a@example.test>\r\n'.repeat(COMMANDS)}`);
  }
  let mostInOnePass = 0;
  while (answered < CLIENTS * COMMANDS) {
    const before = answered;
    await nextPass();
    mostInOnePass = Math.max(mostInOnePass, answered - before);
  }
  for (const client of clients) client.destroy();
  await new Promise<void>((resolve) => server.close(resolve));
  // One pass can hold the end of a slice and the whole of the next.
  expect(mostInOnePass).toBeLessThanOrEqual(6);
});

describe('while strangers keep the line before login long', () => {
  let server: LimitedServer, port: number, flood: Socket[];
  let answered = 0;
  beforeEach(async () => {
    jest.spyOn(performance, 'now').mockImplementation(() => answered * COMMAND_MS);
    const onMailFrom = (_address, _session, done) => (answered++, done(new Error('No')));
    const options = { logger: false, authOptional: true, disableReverseLookup: true, onMailFrom };
    server = new LimitedServer(options, { maxPerLane: 9, maxKeyless: 999, keylessMs: 60_000 });
    const listening = server.listen(0, '127.0.0.1');
    await once(listening, 'listening');
    ({ port } = listening.address() as AddressInfo);
    flood = Array.from({ length: 200 }, () =>
      connect(port, '127.0.0.1').on('error', () => undefined),
    );
    await Promise.all(flood.map((client) => once(client, 'data')));
  });
  afterEach(async () => {
    for (const client of flood) client.destroy();
    await new Promise<void>((resolve) => server.close(resolve));
  });

  async function startFlood() {
    const before = answered;
    for (const client of flood)
      client.write(`EHLO a\r\n${'MAIL FROM:<a@example.test>\r\n'.repeat(500)}`);
    while (answered < before + 400) await nextPass();
  }

  test("one account's logins are answered one at a time, and another's does not wait for them", async () => {
    await startFlood();
    const [{ session }] = server.connections;
    let logins = 0;
    for (let count = 0; count < 10; count++)
      void server.paceLogin(session, 'a').then(() => logins++);
    await server.paceLogin(session, 'b');
    expect(logins).toBeLessThanOrEqual(1);
  });

  test('a login whose client has gone takes no turn', async () => {
    await startFlood();
    let logins = 0;
    for (let count = 0; count < 10; count++)
      void server.paceLogin({ id: 'gone' }, 'a').then(() => logins++);
    await nextPass();
    expect(logins).toBe(10);
  });

  // Only Linux has more than one loopback address without being told.
  (process.platform === 'linux' ? test : test.skip)(
    'another address has a line of its own',
    async () => {
      const other = connect({ port, host: '127.0.0.1', localAddress: '127.0.0.2' });
      await once(other, 'data');
      await startFlood();
      const before = answered;
      other.write('NOOP\r\n');
      await once(other, 'data');
      other.destroy();
      expect(answered - before).toBeLessThan(50);
    },
  );
});

describe.each([
  ['after STARTTLS', false],
  ['from the first byte', true],
])('TLS %s', (_, secure) => {
  let server: LimitedServer, port: number;
  let hellos = 0;
  beforeEach(async () => {
    hellos = 0;
    jest.spyOn(performance, 'now').mockImplementation(() => hellos * COMMAND_MS);
    const SNICallback = (_name, done) => (hellos++, done(null));
    const options = { logger: false, disableReverseLookup: true, secure, SNICallback };
    server = new LimitedServer(options, { maxPerLane: 9, maxKeyless: 99, keylessMs: 60_000 });
    server.on('error', () => undefined);
    const listening = server.listen(0, '127.0.0.1');
    await once(listening, 'listening');
    ({ port } = listening.address() as AddressInfo);
  });
  afterEach(() => new Promise<void>((resolve) => server.close(resolve)));

  async function readyForHello() {
    const socket = connect(port, '127.0.0.1').on('error', () => undefined);
    await once(socket, secure ? 'connect' : 'data');
    for (const command of secure ? [] : ['EHLO a', 'STARTTLS']) {
      socket.write(`${command}\r\n`);
      await once(socket, 'data');
    }
    return socket;
  }
  const sayHello = (socket: Socket) =>
    connectTls({ socket, servername: 'localhost', rejectUnauthorized: false });

  test('handshakes that come together share one slice of each pass', async () => {
    const sockets = await Promise.all(Array.from({ length: 40 }, readyForHello));
    while (server.connections.size < sockets.length) await nextPass();
    const clients = sockets.map(sayHello);
    const secured = Promise.all(clients.map((client) => once(client, 'secureConnect')));
    let mostInOnePass = 0;
    while (hellos < clients.length) {
      const before = hellos;
      await nextPass();
      mostInOnePass = Math.max(mostInOnePass, hellos - before);
    }
    await secured;
    for (const client of clients) client.destroy();
    expect(mostInOnePass).toBeLessThanOrEqual(6);
  });

  test('clients that leave before or while their hello waits leave nothing open', async () => {
    const sockets = await Promise.all(Array.from({ length: 40 }, readyForHello));
    while (server.connections.size < sockets.length) await nextPass();
    const clients = sockets.map((socket, n) => (n % 4 === 0 ? socket : sayHello(socket)));
    await nextPass();
    for (const client of clients) client.on('error', () => undefined).destroy();
    while (server.connections.size > 0) await nextPass();
    expect(hellos).toBeGreaterThan(0);
  });
});
