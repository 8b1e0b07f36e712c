import { urlToHttpOptions } from 'node:url';
import { isLoopback } from '#platform/config';
import { requestOperatorUrl, type OperatorRequest } from '#platform/http-client';

export { basicAuth, NoReply } from '#platform/http-client';

const TIMEOUT_MS = 120_000;

export const isLocal = (url: URL) => isLoopback(urlToHttpOptions(url).hostname ?? '');

/** One request to a carrier and its whole reply. It is never repeated, and follows no redirect. */
export const exchange = (url: URL, request: Omit<OperatorRequest, 'timeoutMs'>) =>
  requestOperatorUrl(url, { ...request, timeoutMs: TIMEOUT_MS });
