import { unescape } from 'node:querystring';
import { pipeline, type Readable, type Transform } from 'node:stream';
import zlib, { type Zlib } from 'node:zlib';
import { Agent, type buildConnector } from 'undici';
import type { Hold } from '#platform/concurrency';
import { GatheredBytes } from '#platform/units';
import { skipUnaskedContinue } from './unasked-continue.js';

skipUnaskedContinue();

// Under the five seconds after which most servers close an idle connection.
const IDLE_CONNECTION_MS = 4000;

// An object store sends a file in the encoding it was stored in, whichever we asked for.
const DECODERS = new Map<string | undefined, (() => Transform & Zlib) | undefined>([
  ...['gzip', 'x-gzip', 'deflate', 'compress', 'x-compress'].map(
    (name) => [name, zlib.createUnzip] as const,
  ),
  ['br', zlib.createBrotliDecompress],
  // Node 20 has no zstd.
  ['zstd', (zlib as { createZstdDecompress?: () => Transform & Zlib }).createZstdDecompress],
]);

export interface HttpRequest {
  method: 'GET' | 'POST';
  headers?: Record<string, string>;
  body?: Buffer;
}

export interface HttpResponse {
  status: number;
  /** The first value of the header with this lower-case name. */
  header: (name: string) => string | undefined;
  /** The first `maxBytes` of the decompressed body, and whether there was more. */
  read: (maxBytes: number, hold?: Hold) => Promise<{ body: Buffer; truncated: boolean }>;
  discard: () => void;
}

export const basicAuth = ({ username, password }: URL) =>
  `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`;

/** `Retry-After` is a number of seconds or a date. Anything else asks for no wait. */
export const retryAfterSeconds = (retryAfter: string) =>
  /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000 || 0;

/**
 * Every outbound HTTP request goes through this class. It sends a request once, follows no redirect,
 * and uses no proxy from the environment, which would connect on our behalf past the address guard.
 */
export class HttpClient {
  private readonly agent: Agent;

  constructor(connect?: buildConnector.connector) {
    this.agent = new Agent({
      connect,
      keepAliveTimeout: IDLE_CONNECTION_MS,
      keepAliveMaxTimeout: IDLE_CONNECTION_MS,
      // undici sends again the requests that were pipelined behind one whose connection broke.
      // With one HTTP/1.1 request on a connection at a time, there are none.
      pipelining: 1,
      allowH2: false,
    });
  }

  /** Credentials in the URL go as Basic auth. `signal` also ends the reading of the body. */
  async send(url: URL, request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
    const pending = this.agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: request.method,
      headers: {
        'user-agent': 'Sendonce',
        accept: '*/*',
        'accept-encoding': 'gzip, br',
        ...((url.username || url.password) && { authorization: basicAuth(url) }),
        ...request.headers,
      },
      body: request.body,
      signal,
    });
    const { statusCode, headers, body } = await untilAborted(pending, signal);
    const header = (name: string) => [headers[name]].flat()[0];
    return {
      status: statusCode,
      header,
      read: (maxBytes, hold) => readUpTo(decoded(body, header('content-encoding')), maxBytes, hold),
      discard: () => void body.on('error', () => undefined).destroy(),
    };
  }

  async close(): Promise<void> {
    await this.agent.destroy();
  }
}

/** undici acts on a signal only once it has connected, so a hanging look-up would outlast it. */
function untilAborted<T>(pending: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void pending.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** undici's own decompression is experimental, and prints a warning into the logs. */
async function* decoded(body: Readable, encoding: string | undefined): AsyncIterable<Buffer> {
  const decoder = DECODERS.get(encoding?.toLowerCase())?.();
  try {
    // An error in either stream reaches whoever reads the decoder.
    yield* decoder ? pipeline(body, decoder, () => undefined) : body;
  } catch (error) {
    // Servers label an empty body as compressed too, which zlib takes for one that was cut short.
    if (decoder?.bytesWritten !== 0 || !isCutShort(error)) throw error;
  }
}

const isCutShort = (error: unknown) => (error as { code?: string }).code === 'Z_BUF_ERROR';

async function readUpTo(stream: AsyncIterable<Buffer>, maxBytes: number, hold?: Hold) {
  const chunks = new GatheredBytes();
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
    await hold?.grow(chunk.length);
  }
  return { body: chunks.take().subarray(0, maxBytes), truncated: size > maxBytes };
}
