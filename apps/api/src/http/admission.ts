import type { FastifyInstance } from 'fastify';
import { assertStorable, log, unavailable } from '#common';

const MAX_IN_FLIGHT = 2048;

/** The first and last thing that happens to a request: its id, the overload check, one log line. */
export function admitAndLog(server: FastifyInstance): void {
  let inFlight = 0;
  server.addHook('onRequest', (request, reply, done) => {
    const startedAt = performance.now();
    inFlight++;
    // Unlike Fastify's onResponse, this also fires when the client hangs up.
    reply.raw.on('close', () => {
      inFlight--;
      log.info(
        {
          reqId: request.id,
          method: request.method,
          // The pattern, as the URL may hold a key or an address.
          route: request.routeOptions.url,
          status: reply.raw.headersSent ? reply.statusCode : undefined,
          ms: Math.round(performance.now() - startedAt),
          accountId: request.caller?.account.id,
        },
        'request',
      );
    });
    reply.header('x-request-id', request.id);

    if (inFlight > MAX_IN_FLIGHT) throw unavailable('The server is overloaded. Retry shortly.');
    if (request.url.includes('%'))
      assertStorable({ ...(request.query as object), ...(request.params as object) });
    done();
  });
}
