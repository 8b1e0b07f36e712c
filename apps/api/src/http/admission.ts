import type { FastifyInstance } from 'fastify';
import { unavailable } from '#platform/errors';
import { log } from '#platform/logging';
import { assertStorable } from '#platform/validation';
import type { RequestMetrics } from '../metrics/request-metrics.js';
import { whenOver } from './when-over.js';

const MAX_IN_FLIGHT = 2048;

/** The first and last thing that happens to a request: its id, the overload check, one log line. */
export function admitAndLog(server: FastifyInstance, metrics: RequestMetrics): void {
  let inFlight = 0;
  server.addHook('onRequest', (request, reply, done) => {
    const startedAt = performance.now();
    inFlight++;
    whenOver(reply, () => {
      inFlight--;
      const { id: reqId, method, caller } = request;
      // The pattern, as the URL may hold a key or an address.
      const route = request.routeOptions.url;
      const status = reply.raw.headersSent ? reply.statusCode : undefined;
      const ms = performance.now() - startedAt;
      metrics.record(method, route, status, ms);
      log.info(
        { reqId, method, route, status, ms: Math.round(ms), accountId: caller?.account.id },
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
