import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import type { Settings } from '#platform/config';
import { Refusal } from '#platform/errors';
import { admitAs } from '../http/admission.js';

/** A body of this type is left for its handler to read. */
const UNPARSED = 'application/x-unparsed';

const digest = (text: string) => createHash('sha256').update(text).digest();

function passwordIn(authorization = ''): string {
  const encoded = /^Basic +(\S+)$/i.exec(authorization)?.[1] ?? '';
  const credentials = Buffer.from(encoded, 'base64').toString();
  return /^[^:]*:(.*)$/s.exec(credentials)?.[1] ?? '';
}

/** Checks FEEDBACK_PASSWORD on every `/feedback` route, before any of the body is read. */
export function guardFeedback(server: FastifyInstance, { feedbackPassword }: Settings): void {
  server.addContentTypeParser(UNPARSED, (_request, _payload, done) => done(null));
  server.addHook('onRequest', (request, reply, done) => {
    if (!request.routeOptions.url?.startsWith('/feedback/')) {
      done();
      return;
    }
    if (!feedbackPassword)
      throw new Refusal(403, 'feedback_closed', 'This is closed until FEEDBACK_PASSWORD is set');
    const given = passwordIn(request.headers.authorization);
    if (!timingSafeEqual(digest(given), digest(feedbackPassword))) {
      // SNS sends its credentials only after this challenge.
      reply.header('www-authenticate', 'Basic realm="Sendonce feedback"');
      throw new Refusal(401, 'unauthorized', 'Use HTTP Basic, with FEEDBACK_PASSWORD');
    }
    admitAs(reply, 'feedback');
    // The route says what the body is: SNS calls its JSON text/plain, and curl calls a message a form.
    request.headers['content-type'] = UNPARSED;
    done();
  });
}
