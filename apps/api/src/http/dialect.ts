import type { FastifyRequest } from 'fastify';

/** Email routes speak Resend's wire format; the paper API and the console speak our own. */
export const speaksResend = (request: FastifyRequest) =>
  !/^\/+(api|admin)(\/|$)/.test(request.routeOptions.url ?? request.url);
