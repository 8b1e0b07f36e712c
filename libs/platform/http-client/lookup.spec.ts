import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIP, type AddressInfo } from 'node:net';
import { Packet, UDPServer } from 'dns2';
import { GuardedClient } from './guarded-client.js';

const limits = { maxBytes: 100, timeoutMs: 20_000 };
const [NO_SUCH_NAME, LOOPBACK] = [3, '127.0.0.1'];

test('names whose DNS hangs do not delay another, and take no thread of the system', async () => {
  const web = createServer((_request, response) => response.end('file')).listen(0, LOOPBACK);
  await once(web, 'listening');
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const names = new UDPServer(async (request, send) => {
    const [{ name, type }] = request.questions;
    const response = Packet.createResponseFromRequest(request);
    if (name !== 'files.test') {
      await released;
      response.header.rcode = NO_SUCH_NAME;
    } else if (type === Packet.TYPE.A)
      response.answers.push({ name, type, class: Packet.CLASS.IN, ttl: 0, address: LOOPBACK });
    await send(response);
  });
  await names.listen(0, LOOPBACK);
  const usual = dns.promises.getServers();
  dns.promises.setServers([`${LOOPBACK}:${names.address().port}`]);
  // The mock server's own socket looks its peer up, so only IP addresses get an answer here.
  const { lookup } = dns;
  const system = jest
    .spyOn(dns, 'lookup')
    .mockImplementation((name, ...rest) => isIP(name) && lookup(name, ...rest));
  const client = new GuardedClient({ allowPrivate: false }, (address) => address === LOOPBACK);
  const download = (host: string) =>
    client.download(`http://${host}:${(web.address() as AddressInfo).port}/`, limits);
  try {
    const hanging = [1, 2, 3, 4, 5].map((n) => download(`hangs${n}.test`).catch(String));
    expect(String((await download('files.test')).content)).toBe('file');
    release();
    expect(await Promise.all(hanging)).toEqual(Array(5).fill(expect.stringContaining('ENOTFOUND')));
  } finally {
    system.mockRestore();
    await client.close();
    web.close();
    names.close();
    dns.promises.setServers(usual);
  }
});
