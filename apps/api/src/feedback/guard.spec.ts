import fastify from 'fastify';
import { Settings } from '#platform/config';
import { guardFeedback } from './guard.js';

it('closes the routes while there is no password, even to an empty one', async () => {
  const server = fastify();
  guardFeedback(server, new Settings({ FEEDBACK_PASSWORD: '' }));
  server.post('/feedback/ses', () => 'taken');
  const headers = { authorization: `Basic ${btoa('anyone:')}` };
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  const answer = await fetch(`${url}/feedback/ses`, { method: 'POST', headers });
  const { code } = await answer.json();
  await server.close();
  expect([answer.status, code]).toEqual([403, 'feedback_closed']);
});
