import type { FastifyRequest } from 'fastify';

/** Email routes use Resend's wire format; the paper API and the console use our own. */
export const isResendPath = (path: string) => !/^\/+(api|admin)(\/|$)/.test(path);

export const isResendRequest = (request: FastifyRequest) =>
  isResendPath(request.routeOptions.url ?? request.url);

/** The names of errors that both Sendonce and Resend give. */
const RESEND_ERROR_NAMES = new Set([
  'application_error',
  'daily_quota_exceeded',
  'invalid_api_key',
  'invalid_attachment',
  'invalid_idempotency_key',
  'invalid_idempotent_request',
  'missing_api_key',
  'missing_required_field',
  'not_found',
  'rate_limit_exceeded',
  'restricted_api_key',
  'validation_error',
]);
const KNOWS_ONLY_RESEND_NAMES = /^resend-php\b|^resend-sdk\/\S+ dotnet\b/;

/**
 * Given an error name that Resend lacks, its PHP client throws nothing and returns the error as if it
 * were the result, and its .NET client loses the message. They get the nearest name that they know.
 */
export function errorNameFor({ headers }: FastifyRequest, status: number, code: string): string {
  if (RESEND_ERROR_NAMES.has(code) || !KNOWS_ONLY_RESEND_NAMES.test(headers['user-agent'] ?? '')) {
    return code;
  }
  if (status === 429) return 'rate_limit_exceeded';
  return status < 500 ? 'validation_error' : 'application_error';
}
