import { messageOf } from '#platform/errors';
import { HttpClient, type HttpRequest } from './http-client.js';

const MAX_REPLY_BYTES = 64 * 1024 * 1024;
const REDIRECTS = [301, 302, 303, 307, 308];
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

// Never closed: its idle connections do not keep the process alive.
const http = new HttpClient();

export interface OperatorRequest extends Omit<HttpRequest, 'body'> {
  /** A form brings its own content type. */
  body?: Buffer | FormData | URLSearchParams;
  /** For the whole exchange, from the DNS look-up to the last byte. */
  timeoutMs: number;
}

export class NoReply extends Error {
  /** False only when the request cannot have arrived. */
  readonly mayHaveArrived: boolean;

  constructor(host: string, cause: unknown) {
    super(`No reply from ${host}: ${messageOf(cause)}`, { cause });
    this.mayHaveArrived = !NEVER_CONNECTED.includes((cause as { code?: string }).code ?? '');
  }
}

/**
 * One request to a URL from the operator's settings, which may be private, and its whole reply. It is
 * never repeated. A redirect, or anything short of a whole reply, throws `NoReply`.
 */
export async function requestOperatorUrl(url: URL, request: OperatorRequest) {
  const encoded = await encode(request);
  try {
    const response = await http.send(url, encoded, AbortSignal.timeout(request.timeoutMs));
    const { body, truncated } = await response.read(MAX_REPLY_BYTES);
    if (REDIRECTS.includes(response.status)) throw new Error('unexpected redirect');
    if (truncated) throw new Error(`its answer is over ${MAX_REPLY_BYTES} bytes`);
    return { status: response.status, header: response.header, body };
  } catch (error) {
    throw new NoReply(url.host, error);
  }
}

async function encode({ method, headers, body }: OperatorRequest): Promise<HttpRequest> {
  if (!body || Buffer.isBuffer(body)) return { method, headers, body };
  // The undici package encodes only its own FormData class, which is not Node's global one.
  const form = new Response(body);
  return {
    method,
    headers: { ...Object.fromEntries(form.headers), ...headers },
    body: Buffer.from(await form.arrayBuffer()),
  };
}
