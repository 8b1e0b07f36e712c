import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A proxy on loopback that holds everything for half of `roundTripMs` in each direction. */
export async function startDelayingProxy(targetUrl, roundTripMs) {
  const url = new URL(targetUrl);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const later = (work) => setTimeout(work, roundTripMs / 2);
  const pass = (from, to) =>
    from
      .on('data', (chunk) => later(() => to.write(chunk)))
      .on('close', () => later(() => to.destroy()))
      .on('error', () => undefined);
  const server = createServer({ noDelay: true }, (client) => {
    const peer = connect(target);
    pass(client, peer);
    pass(peer, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = server.address().port;
  return { url: url.href, close: () => void server.close() };
}
