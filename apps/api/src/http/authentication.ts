import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Authenticator, Caller, RateLimiter } from '#accounts';
import { keylessAt } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { assertStorable } from '#platform/validation';
import { beginInTurn } from './admission.js';
import { isResendRequest } from './dialect.js';
import { pacedOf } from './paced-request.js';
import type { RouteRules } from './route.js';

// Admin and feedback have guards of their own. These are matched route patterns, never raw URLs.
const WITHOUT_API_KEY = /^\/(admin|feedback|metrics|docs|openapi\.json)(\/|$)/;

function tokenOf({ headers }: FastifyRequest): string | undefined {
  const given = headers['x-api-key'];
  if (typeof given === 'string' && given) return given;
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

function assertRoutable({ is404, method, url, query, params }: FastifyRequest): void {
  // Fastify would read the body first, whoever sent it.
  if (is404) throw new Refusal(404, 'not_found', `Cannot ${method} ${url}`);
  if (url.includes('%')) assertStorable({ ...(query as object), ...(params as object) });
}

const missingKey = () =>
  new Refusal(
    401,
    'missing_api_key',
    'Missing API key: send "Authorization: Bearer KEY" or "x-api-key: KEY"',
  );

function permitted(
  request: FastifyRequest,
  caller: Caller | undefined,
  access: RouteRules['access'],
) {
  if (!caller) {
    throw new Refusal(
      isResendRequest(request) ? 403 : 401,
      'invalid_api_key',
      'API key is invalid',
    );
  }
  if (caller.permission === 'sending_access' && access !== 'sending') {
    throw new Refusal(401, 'restricted_api_key', 'This API key is restricted to only send emails');
  }
  return caller;
}

/** Runs before the body is read, so a caller with no key cannot make the server buffer one. */
export function requireApiKeys(server: FastifyInstance, keys: Authenticator, limiter: RateLimiter) {
  server.decorateRequest('caller', null);
  server.addHook('onRequest', (request, _, done) => {
    const { url, config } = request.routeOptions;
    const { access, idempotent } = config.rules ?? {};
    const openArea = access === 'public' ? url : url && WITHOUT_API_KEY.exec(url)?.[1];
    const token = openArea || request.is404 ? undefined : tokenOf(request);

    const admit = (caller: Caller | undefined) => {
      assertRoutable(request);
      if (openArea) return undefined;
      if (!token) throw missingKey();
      request.caller = permitted(request, caller, access);
      request.admission.admitAs(request.caller.account.id);
      return idempotent ? undefined : limiter.admit(request.caller.account);
    };
    const begin = (caller: Caller | undefined) => {
      // Not left until its refusal's turn, or thousands would each hold the start of a body until then.
      if (!caller && !openArea) pacedOf(request).discardBody();
      beginInTurn(request, caller?.account.id ?? keylessAt(openArea ?? 'the API'), () => {
        let admitting;
        try {
          admitting = admit(caller);
        } catch (error) {
          done(error as Error);
          return;
        }
        if (admitting) admitting.then(() => done(), done);
        else done();
      });
    };
    // A cached key is checked without a promise, which keeps the send path short.
    const known = token === undefined ? undefined : keys.known(token);
    if (known || token === undefined || keys.isKnownWrong(token)) begin(known);
    else keys.authenticate(token).then(begin, done);
  });
}
