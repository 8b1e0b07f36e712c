import dns from 'node:dns';
import type { Readable } from 'node:stream';
import axios, { type AxiosInstance, type AxiosRequestConfig } from 'axios';
import {
  RequestFilteringHttpAgent,
  RequestFilteringHttpsAgent,
  type RequestFilteringAgentOptions,
} from 'request-filtering-agent';
import type { Hold } from '#platform/concurrency';
import { messageOf, Refusal } from '#platform/errors';
import { isPrivateHost } from './private-host.js';
import { sharedLookup } from './shared-lookup.js';

const MAX_URL_LENGTH = 8192;
const MAX_REDIRECTS = 5;
// Under the five seconds after which most servers close an idle connection.
const IDLE_CONNECTION_MS = 4000;
const PRIVATE_TARGET = 'points to a private address, which needs ALLOW_PRIVATE_URLS';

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
  /** The first `maxBytes` of it. */
  body: Buffer;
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

/** Its agents judge the address of every socket they open, so a redirect or a DNS change is covered. */
export class GuardedClient {
  private readonly agents;
  private readonly http: AxiosInstance;

  constructor(private readonly guard: RequestFilteringAgentOptions) {
    const options = {
      ...guard,
      lookup: sharedLookup(dns.lookup),
      keepAlive: true,
      timeout: IDLE_CONNECTION_MS,
    };
    this.agents = {
      httpAgent: new RequestFilteringHttpAgent(options),
      httpsAgent: new RequestFilteringHttpsAgent(options),
    };
    this.http = axios.create({
      ...this.agents,
      adapter: 'http',
      // A proxy from the environment would connect on our behalf, past the guard.
      proxy: false,
      responseType: 'stream',
      validateStatus: null,
      headers: { 'user-agent': 'Sendonce', accept: '*/*' },
    });
  }

  /** What is wrong with a URL that can be told without connecting. It reads on from the field's name. */
  faultOf(url: string): string | undefined {
    if (url.length > MAX_URL_LENGTH) return `is longer than ${MAX_URL_LENGTH} characters`;
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return 'must be an http or https URL';
    if (this.guard.allowPrivateIPAddress) return undefined;
    return isPrivateHost(new URL(url).hostname) ? PRIVATE_TARGET : undefined;
  }

  /** Follows redirects. Anything but a whole 2xx answer within the limits is an `OutboundError`. */
  async download(url: string, limits: Limits): Promise<Download> {
    const answer = await this.exchange(url, { maxRedirects: MAX_REDIRECTS }, limits);
    const { status, body, cut, contentType } = answer;
    if (status >= 300) throw new OutboundError('status', `answered ${status}`, status);
    if (cut) throw new OutboundError('too_large', `holds more than ${limits.maxBytes} bytes`);
    return { content: body, contentType };
  }

  /** Follows no redirect, as that would drop the body or send it elsewhere. Any status is a reply. */
  async post(
    url: string,
    data: Buffer,
    headers: Record<string, string>,
    limits: Limits,
  ): Promise<Reply> {
    const request = { method: 'POST', data, headers, maxRedirects: 0 };
    const { status, body } = await this.exchange(url, request, limits);
    return { status, body };
  }

  close(): void {
    for (const agent of Object.values(this.agents)) agent.destroy();
  }

  private async exchange(url: string, request: AxiosRequestConfig, limits: Limits) {
    const fault = this.faultOf(url);
    if (fault) throw new OutboundError('refused', fault);

    const signal = AbortSignal.timeout(limits.timeoutMs);
    try {
      const { status, headers, data } = await this.http.request<Readable>({
        ...request,
        url,
        signal,
      });
      const type = headers['content-type'];
      const contentType = typeof type === 'string' ? type : undefined;
      return { status, contentType, ...(await readUpTo(data, limits)) };
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (!signal.aborted) throw describe(error);
      throw new OutboundError('timeout', `did not answer within ${limits.timeoutMs / 1000} s`);
    }
  }
}

async function readUpTo(stream: Readable, { maxBytes, hold }: Limits) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
    await hold?.grow(chunk.length);
  }
  return { body: Buffer.concat(chunks, Math.min(size, maxBytes)), cut: size > maxBytes };
}

/** The cause's own message is left out: it may say what an internal name resolves to. */
function describe(error: unknown): OutboundError {
  if (/^DNS lookup .* is not allowed/.test(messageOf(error))) {
    return new OutboundError('refused', PRIVATE_TARGET);
  }
  const { code = 'no answer' } = error as { code?: string };
  if (code === 'ERR_FR_TOO_MANY_REDIRECTS') {
    return new OutboundError('refused', `redirects more than ${MAX_REDIRECTS} times`);
  }
  if (code === 'ERR_FR_REDIRECTION_FAILURE') {
    return new OutboundError('refused', 'redirects to something other than an http or https URL');
  }
  return new OutboundError('unreachable', `could not be reached (${code})`);
}
