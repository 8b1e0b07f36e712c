import { errors } from 'undici';
import type { Hold } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import {
  AddressRefused,
  guardedConnector,
  isHostAddress,
  isPrivateHost,
  isPublicAddress,
  type AddressRule,
} from './address-guard.js';
import { HttpClient, type HttpResponse } from './http-client.js';
import { lookUpInDns, lookUpInSystem } from './lookup.js';

const MAX_URL_LENGTH = 8192;
const MAX_REDIRECTS = 5;
const PRIVATE_TARGET = 'points to a private address, which needs ALLOW_PRIVATE_URLS';

/** Accounts see the code, so it is Node's well-known one wherever undici has a name of its own. */
const NODE_CODES: Partial<Record<string, string>> = {
  UND_ERR_SOCKET: 'ECONNRESET',
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: 'ECONNRESET',
  UND_ERR_CONNECT_TIMEOUT: 'ETIMEDOUT',
  UND_ERR_HEADERS_OVERFLOW: 'HPE_HEADER_OVERFLOW',
};

export interface Limits {
  maxBytes: number;
  /** For the whole exchange, from the DNS look-up to the last byte. */
  timeoutMs: number;
  /** Where the bytes are counted. Its refusal is passed on as it is. */
  hold?: Hold;
}

export interface Download {
  content: Buffer;
  contentType?: string;
}

export interface Reply {
  status: number;
  /** The first `maxBytes` of it, or nothing if it is damaged or comes too late. */
  body: Buffer;
  /** The `Retry-After` header. */
  retryAfter?: string;
}

/** Its message is safe to show to the account, and reads on from "The URL". */
export class OutboundError extends Error {
  constructor(
    readonly reason: 'refused' | 'too_large' | 'timeout' | 'unreachable' | 'status',
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Checks the address of every socket that it opens, which covers redirects and DNS changes. */
export class GuardedClient {
  private readonly http: HttpClient;

  constructor(
    private readonly guard: { allowPrivate: boolean },
    allows: AddressRule = guard.allowPrivate ? isHostAddress : isPublicAddress,
  ) {
    const lookUp = guard.allowPrivate ? lookUpInSystem : lookUpInDns;
    this.http = new HttpClient(guardedConnector(lookUp, allows));
  }

  /** What is wrong with a URL that can be told without connecting. It reads on from the field's name. */
  faultOf(url: string): string | undefined {
    if (url.length > MAX_URL_LENGTH) return `is longer than ${MAX_URL_LENGTH} characters`;
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return 'must be an http or https URL';
    if (this.guard.allowPrivate) return undefined;
    return isPrivateHost(new URL(url).hostname) ? PRIVATE_TARGET : undefined;
  }

  /** Follows redirects. Anything but a whole 2xx answer within the limits is an `OutboundError`. */
  download(url: string, limits: Limits): Promise<Download> {
    return this.exchange(url, limits, async (target, signal) => {
      const { status, header, read, discard } = await this.getFollowingRedirects(target, signal);
      if (status >= 300) {
        discard();
        throw new OutboundError('status', `answered ${status}`, status);
      }
      const { body, truncated } = await read(limits.maxBytes, limits.hold);
      if (truncated)
        throw new OutboundError('too_large', `holds more than ${limits.maxBytes} bytes`);
      return { content: body, contentType: header('content-type') };
    });
  }

  /** Follows no redirect, as that would drop the body or send it elsewhere. Any status is a reply. */
  post(url: string, body: Buffer, headers: Record<string, string>, limits: Limits): Promise<Reply> {
    return this.exchange(url, limits, async (target, signal) => {
      const { status, header, read } = await this.http.send(
        target,
        { method: 'POST', headers, body },
        signal,
      );
      // The status alone says whether the request was taken. Failing here would have it sent again.
      const start = await read(limits.maxBytes, limits.hold).catch(() => undefined);
      return { status, body: start?.body ?? Buffer.alloc(0), retryAfter: header('retry-after') };
    });
  }

  close(): Promise<void> {
    return this.http.close();
  }

  /** undici's own redirects would read each one's body, however long, and drop its credentials. */
  private async getFollowingRedirects(url: URL, signal: AbortSignal): Promise<HttpResponse> {
    for (let redirects = 0; ; redirects++) {
      const response = await this.http.send(url, { method: 'GET' }, signal);
      const location = response.header('location');
      if (!location || response.status < 300 || response.status >= 400) return response;
      response.discard();
      if (redirects === MAX_REDIRECTS) {
        throw new OutboundError('refused', `redirects more than ${MAX_REDIRECTS} times`);
      }
      url = redirectTarget(url, location);
    }
  }

  private async exchange<T>(
    url: string,
    { timeoutMs }: Limits,
    run: (url: URL, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const fault = this.faultOf(url);
    if (fault) throw new OutboundError('refused', fault);

    // AbortSignal.timeout would keep each signal and its timer for the whole time, long after the answer.
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    try {
      return await run(new URL(url), signal);
    } catch (error) {
      if (error instanceof Refusal || error instanceof OutboundError) throw error;
      if (error instanceof AddressRefused) throw new OutboundError('refused', PRIVATE_TARGET);
      if (signal.aborted) {
        throw new OutboundError('timeout', `did not answer within ${timeoutMs / 1000} s`);
      }
      if (error instanceof errors.HTTPParserError) {
        throw new OutboundError('unreachable', 'could not be reached (invalid HTTP)');
      }
      // The error's own message is left out: it may say what an internal name resolves to.
      const { code = 'no answer' } = error as { code?: string };
      throw new OutboundError('unreachable', `could not be reached (${NODE_CODES[code] ?? code})`);
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Credentials follow a redirect only within their origin. */
function redirectTarget(from: URL, location: string): URL {
  const to = URL.parse(location, from.href);
  if (to?.protocol !== 'http:' && to?.protocol !== 'https:') {
    throw new OutboundError('refused', 'redirects to something other than an http or https URL');
  }
  if (to.origin === from.origin && !to.username && !to.password) {
    to.username = from.username;
    to.password = from.password;
  }
  return to;
}
