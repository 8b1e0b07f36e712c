import multipart from '@fastify/multipart';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { randomUUID } from 'node:crypto';
import { Authenticator, RateLimiter } from '#accounts';
import { Settings } from '#platform/config';
import { mountAdmin } from '../admin/mount.js';
import { guardFeedback } from '../feedback/guard.js';
import { RequestMetrics } from '../metrics/request-metrics.js';
import { mountOpenApi } from '../openapi/openapi.js';
import { admitAndLog } from './admission.js';
import { requireApiKeys } from './authentication.js';
import { HttpConnections } from './connections.js';
import { discardUnreadBody } from './discard-body.js';
import { ErrorFilter, sendError } from './errors.js';
import { shareHandlers } from './fair-handlers.js';
import { parseJsonBodies } from './json-body.js';
import { PacedRequest } from './paced-request.js';

export const createAdapter = ({ trustedProxies }: Settings) =>
  new FastifyAdapter({
    trustProxy: trustedProxies,
    genReqId: () => randomUUID(),
    // The Resend SDK sends //emails when its base URL ends in a slash.
    routerOptions: {
      ignoreDuplicateSlashes: true,
      ignoreTrailingSlash: true,
      maxParamLength: 1024,
    },
    // These pass through no hook.
    frameworkErrors(error: Error, request: FastifyRequest, reply: FastifyReply) {
      discardUnreadBody(reply);
      sendError(error, request, reply);
    },
    requestTimeout: 300_000,
    http: {
      IncomingMessage: PacedRequest,
      headersTimeout: 30_000,
      connectionsCheckingInterval: 3000,
    },
    return503OnClosing: false,
    skipMiddie: true,
    multipart: false,
  });

export async function configureHttp(app: NestFastifyApplication): Promise<void> {
  const server = app.getHttpAdapter().getInstance();
  admitAndLog(server, new HttpConnections(server.server), app.get(RequestMetrics));
  shareHandlers(server);
  parseJsonBodies(server);
  requireApiKeys(server, app.get(Authenticator), app.get(RateLimiter));
  guardFeedback(server, app.get(Settings));
  await server.register(multipart);
  await mountAdmin(app);
  mountOpenApi(app);
  app.useGlobalFilters(new ErrorFilter());
}
