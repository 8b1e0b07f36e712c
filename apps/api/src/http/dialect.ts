import type { FastifyRequest } from 'fastify';

/** Email routes speak Resend's wire format; the paper API and the console speak our own. */
export const isResendPath = (path: string) => !/^\/+(api|admin)(\/|$)/.test(path);

export const speaksResend = (request: FastifyRequest) =>
  isResendPath(request.routeOptions.url ?? request.url);
