import fastifyStatic from '@fastify/static';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { errorCodes, type FastifyInstance } from 'fastify';
import { fileURLToPath } from 'node:url';
import { AdminPassword } from '#accounts';
import { assertStorable } from '#platform/validation';
import { MAX_KEYLESS_BODY_BYTES } from '../http/admission.js';
import { guardAdmin } from './access/guard.js';
import { Sessions } from './access/sessions.js';
import { BullBoard } from './queues/bull-board.js';

/** Only the console takes forms: the APIs go on telling `curl -d` to say that it sends JSON. */
function parseForms(server: FastifyInstance): void {
  server.addHook('onRoute', (route) => {
    if (route.url === '/admin/login') route.bodyLimit = MAX_KEYLESS_BODY_BYTES;
  });
  server.addContentTypeParser<string>(
    'application/x-www-form-urlencoded',
    { parseAs: 'string' },
    (request, body, done) => {
      if (!request.routeOptions.url?.startsWith('/admin/')) {
        done(new errorCodes.FST_ERR_CTP_INVALID_MEDIA_TYPE());
        return;
      }
      const form = Object.fromEntries(new URLSearchParams(body));
      try {
        assertStorable(form);
      } catch (refusal) {
        done(null, refusal);
        return;
      }
      done(null, form);
    },
  );
}

export async function mountAdmin(app: NestFastifyApplication): Promise<void> {
  const server = app.getHttpAdapter().getInstance();
  guardAdmin(server, app.get(AdminPassword), app.get(Sessions));
  parseForms(server);
  await server.register(fastifyStatic, {
    root: fileURLToPath(new URL('assets', import.meta.url)),
    prefix: '/admin/assets/',
    decorateReply: false,
  });
  await app.get(BullBoard).mount(server);
}
