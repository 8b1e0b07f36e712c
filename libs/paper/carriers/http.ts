import { urlToHttpOptions } from 'node:url';
import { isLoopback } from '#platform/config';
import { messageOf } from '#platform/errors';

const TIMEOUT_MS = 120_000;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

export const isLocal = (url: URL) => isLoopback(urlToHttpOptions(url).hostname ?? '');

export const basicAuth = ({ username, password }: URL) =>
  `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;

export class NoReply extends Error {
  /** False only when the request cannot have arrived. */
  readonly mayHaveArrived: boolean;

  constructor(host: string, error: unknown) {
    const cause = (error as Error).cause ?? error;
    super(`No reply from ${host}: ${messageOf(cause)}`, { cause });
    this.mayHaveArrived = !NEVER_CONNECTED.includes((cause as { code?: string }).code ?? '');
  }
}

/** One request and its whole reply. It is never repeated, and follows no redirect. */
export async function exchange(url: URL, request: RequestInit) {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { ...request, signal, redirect: 'error' });
    return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
  } catch (error) {
    throw new NoReply(url.host, error);
  }
}
