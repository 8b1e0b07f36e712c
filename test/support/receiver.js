import { once } from 'node:events';
import { createServer } from 'node:http';

/** A webhook endpoint on loopback. `answer` gives `[status, body, headers]`, or a promise of it. */
export async function startReceiver(stack, answer = () => [200, 'OK']) {
  const receiver = { requests: [], answer };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const received = { headers: request.headers, body, event: JSON.parse(body) };
    receiver.requests.push(received);
    const [status, text, headers] = await receiver.answer(received);
    response.writeHead(status, headers).end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => server.close().closeAllConnections());
  return Object.assign(receiver, {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    events: (type) =>
      receiver.requests.map(({ event }) => event).filter((event) => event.type === type),
  });
}
