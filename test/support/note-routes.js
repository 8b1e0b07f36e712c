// Preloaded into an app with --import, this notes each route that it serves in the file ROUTES_FILE.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

subscribe('fastify.initialization', ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url }) =>
    appendFileSync(
      process.env.ROUTES_FILE,
      `${JSON.stringify({ methods: [method].flat(), url })}\n`,
    ),
  ),
);
