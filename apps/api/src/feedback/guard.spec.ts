import fastify from 'fastify';
import { Settings } from '#platform/config';
import { guardFeedback } from './guard.js';

it('closes the routes while there is no password, even to an empty one', async () => {
  const server = fastify();
  guardFeedback(server, new Settings({ FEEDBACK_PASSWORD: '' }));
  server.post('/feedback/ses', () => 'taken');
  const headers = { authorization: `Basic ${btoa('anyone:')}` };
  const answer = await server.inject({ method: 'POST', url: '/feedback/ses', headers });
  expect([answer.statusCode, answer.json().code]).toEqual([403, 'feedback_closed']);
});
