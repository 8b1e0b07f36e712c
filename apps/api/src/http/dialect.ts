import type { FastifyRequest } from 'fastify';

/** Email routes use Resend's wire format; the paper API and the console use our own. */
export const isResendPath = (path: string) => !/^\/+(api|admin)(\/|$)/.test(path);

export const isResendRequest = (request: FastifyRequest) =>
  isResendPath(request.routeOptions.url ?? request.url);
