import type { FastifyInstance, FastifyRequest } from 'fastify';
import { BASIC_CHALLENGE, type AdminPassword } from '#accounts';
import { Refusal } from '#platform/errors';
import { sendError } from '../../http/errors.js';
import type { Sessions } from './sessions.js';

// Matched route patterns, never raw URLs: however a path is spelled, its route is guarded.
const GUARDED = /^\/(admin|metrics)(\/|$)/;
const BEFORE_LOGIN = new Set(['/admin/login', '/admin/assets/*']);

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

const isNavigation = ({ method, headers }: FastifyRequest) =>
  method === 'GET' && (headers.accept ?? '').includes('text/html');

/** Browsers say where a request comes from. A program such as curl says nothing, and may pass. */
function isCrossSite({ headers: { origin, host, 'sec-fetch-site': site } }: FastifyRequest) {
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  return origin !== undefined && URL.parse(origin)?.host !== host;
}

export function guardAdmin(server: FastifyInstance, password: AdminPassword, sessions: Sessions) {
  /** False when a person should be shown the login page. */
  async function admits(request: FastifyRequest, route: string): Promise<boolean> {
    password.required();
    // A link from elsewhere, such as an alert, may open a page: no GET changes anything.
    const isLink = isNavigation(request) && request.headers['sec-fetch-mode'] === 'navigate';
    if (isCrossSite(request) && !isLink) {
      throw new Refusal(403, 'cross_site', 'Requests from other sites are refused');
    }
    if (BEFORE_LOGIN.has(route)) return true;
    if (!sessions.isOpen(request)) {
      const { authorization } = request.headers;
      if (!authorization && isNavigation(request) && route !== '/metrics') return false;
      await password.checkBasic(request.ip, authorization);
    }
    request.admission.admitAs(route === '/metrics' ? 'metrics' : 'console');
    return true;
  }

  // It answers by itself, as Bull Board's error handler would turn a refusal into a 500.
  server.addHook('onRequest', (request, reply, done) => {
    const route = request.routeOptions.url;
    if (route === undefined || !GUARDED.test(route)) {
      done();
      return;
    }
    reply.headers(HEADERS);
    admits(request, route).then(
      (admitted) => {
        if (admitted) done();
        else void reply.redirect(`/admin/login?next=${encodeURIComponent(request.url)}`, 303);
      },
      (error: unknown) => {
        // A page whose login has run out should not raise the browser's own password box.
        const fromPage = request.headers['sec-fetch-site'] === 'same-origin';
        if (error instanceof Refusal && error.status === 401 && !fromPage) {
          reply.header('www-authenticate', BASIC_CHALLENGE);
        }
        sendError(error, request, reply);
      },
    );
  });
}
