import fastify from 'fastify';
import { shareHandlers } from './fair-handlers.js';
import { Admission } from './admission.js';

/** Whether the event loop went on between a handler that used up its turn and the writing of its answer. */
async function waitsForTurn(access: string, answer: (reply, body) => unknown) {
  const server = fastify();
  let hasPassed = false;
  server.addHook('onRequest', async (request) => {
    setImmediate(() => (hasPassed = true));
    request.admission = new Admission(request, undefined as never);
  });
  shareHandlers(server);
  server.post(`/${access}`, { config: { rules: { access } as never } }, async (_, reply) => {
    for (const end = performance.now() + 15; performance.now() < end;);
    return answer(reply, { toJSON: () => ({ hasPassed }) });
  });
  try {
    const url = await server.listen({ host: '127.0.0.1', port: 0 });
    const answered: any = await (await fetch(`${url}/${access}`, { method: 'POST' })).json();
    return answered.hasPassed;
  } finally {
    await server.close();
  }
}

test('an answer is written out in a turn of its own, however the handler gives it', async () => {
  expect(await waitsForTurn('full', (_, body) => body)).toBe(true);
  expect(await waitsForTurn('public', (reply, body) => void reply.send(body))).toBe(true);
});

test("a send's answer waits for no turn", async () => {
  expect(await waitsForTurn('sending', (_, body) => body)).toBe(false);
});
