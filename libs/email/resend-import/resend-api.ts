import { setTimeout } from 'node:timers/promises';
import { isLoopback } from '#platform/config';
import { requestOperatorUrl, retryAfterSeconds } from '#platform/http-client';
import { isRecord } from '#platform/validation';

const PAGE_SIZE = 100;
const TIMEOUT_MS = 30_000;
const MAX_FAILURES = 5;
const MAX_THROTTLES = 30;
const MAX_WAIT_SECONDS = 300;

/** Its other fields are checked by whoever stores them. */
export type ResendItem = Record<string, unknown> & { id: string };

type Reply = Awaited<ReturnType<typeof requestOperatorUrl>>;

/** Resend will not give this one list or item, and may give others. */
export class NotGiven extends Error {}

const isItem = (value: unknown): value is ResendItem =>
  isRecord(value) && typeof value.id === 'string' && /^[\w-]{1,200}$/.test(value.id);

/** Reads an account at Resend. It sends nothing but GET. */
export class ResendApi {
  private readonly baseUrl: URL;
  private readonly authorization: string;
  private pauseSeconds = 0;

  constructor(
    baseUrl: string,
    apiKey: string,
    private readonly wait = (seconds: number) => setTimeout(seconds * 1000),
  ) {
    this.baseUrl = readBaseUrl(baseUrl);
    if (!/^[!-~]+$/.test(apiKey))
      throw new Error('The Resend key holds a space or a stray character');
    this.authorization = `Bearer ${apiKey}`;
  }

  get host(): string {
    return this.baseUrl.host;
  }

  async *pages(list: string): AsyncGenerator<ResendItem[]> {
    const cursors = new Set<string>();
    for (let after = ''; ;) {
      const path = `${list}?limit=${PAGE_SIZE}${after && `&after=${after}`}`;
      const { data, has_more: hasMore } = await this.get(path);
      if (!Array.isArray(data) || !data.every(isItem)) throw this.unexpected(path);
      after = data.at(-1)?.id ?? '';
      if (cursors.has(after) || (hasMore && !after)) throw this.unexpected(path);
      cursors.add(after);
      yield data;
      if (!hasMore) return;
    }
  }

  async item(list: string, id: string): Promise<ResendItem> {
    const item = await this.get(`${list}/${id}`);
    if (!isItem(item) || item.id !== id) throw this.unexpected(`${list}/${id}`);
    return item;
  }

  private async get(path: string): Promise<Record<string, unknown>> {
    const { status, body } = await this.requestWithRetries(path);
    const answer = readJson(body);
    if (status === 200) {
      if (!answer) throw this.unexpected(path);
      return answer;
    }
    const { name, message } = answer ?? {};
    const said = `${this.host} answered ${status}${typeof message === 'string' ? `: ${message.slice(0, 300)}` : ''}`;
    if (name === 'restricted_api_key') {
      throw new Error(`${said}. Use a Resend key with full access, not one that can only send`);
    }
    const isAboutKey = status === 401 || /api.key/i.test(`${String(name)} ${said}`);
    if (isAboutKey) throw new Error(`${said}. Check RESEND_API_KEY`);
    throw isTemporary(status) ? new Error(said) : new NotGiven(said);
  }

  /** Gives the last reply if trying again does not help. */
  private async requestWithRetries(path: string): Promise<Reply> {
    const url = new URL(path, this.baseUrl);
    const headers = { authorization: this.authorization };
    let [failures, throttles] = [0, 0];
    for (;;) {
      if (this.pauseSeconds > 0) await this.wait(this.pauseSeconds);
      let reply: Reply;
      try {
        reply = await requestOperatorUrl(url, { method: 'GET', headers, timeoutMs: TIMEOUT_MS });
      } catch (error) {
        if (++failures === MAX_FAILURES) throw error;
        this.pauseSeconds = backoff(failures);
        continue;
      }
      if (!isTemporary(reply.status)) {
        this.pauseSeconds = pauseAfter(reply);
        return reply;
      }
      const isLastTry =
        reply.status === 429 ? ++throttles === MAX_THROTTLES : ++failures === MAX_FAILURES;
      const asked = retryAfterSeconds(reply.header('retry-after') ?? '');
      this.pauseSeconds = Math.max(asked, backoff(failures));
      if (isLastTry || this.pauseSeconds > MAX_WAIT_SECONDS) return reply;
    }
  }

  private unexpected(path: string): Error {
    return new Error(`${this.host} did not answer GET /${path} as Resend's API does`);
  }
}

const isTemporary = (status: number) => status === 408 || status === 429 || status >= 500;
const backoff = (failures: number) => 2 ** Math.max(0, failures - 1);

/** The rate limit is the whole team's, so half of each window is left for the mail that it is sending. */
function pauseAfter({ header }: Reply): number {
  const isHalfUsed = Number(header('ratelimit-remaining')) <= Number(header('ratelimit-limit')) / 2;
  return isHalfUsed ? Math.min(Number(header('ratelimit-reset')) || 1, MAX_WAIT_SECONDS) : 0;
}

function readJson(body: Buffer): Record<string, unknown> | undefined {
  try {
    const parsed: unknown = JSON.parse(body.toString());
    return isRecord(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

function readBaseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text.replace(/\/*$/, '/')) : undefined;
  const isSafe =
    url?.protocol === 'https:' ||
    (url?.protocol === 'http:' && isLoopback(url.hostname.replace(/^\[|\]$/g, '')));
  if (!isSafe) {
    throw new Error("Resend's base URL must start with https://, unless it is on this machine");
  }
  return url;
}
