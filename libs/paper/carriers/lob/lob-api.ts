import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { FairSemaphore } from '#platform/concurrency';
import { basicAuth, exchange, isLocal } from '../http.js';

/** Lob allows 150 requests in 5 seconds. */
const REQUEST_GAP_MS = 35;
const PAGE_SIZE = 100;

/** Lob has a route for each, and they work alike. */
export type LobResource = 'letters' | 'postcards';

export interface LobLetter {
  id: string;
  status?: 'processed' | 'rendered' | 'failed';
  tracking_number?: string | null;
  failure_reason?: { failure_reason?: string } | null;
}

interface LobPage {
  data: LobLetter[];
  next_url?: string | null;
}

export class LobRefusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(`Lob: ${message}`);
  }
}

/** A gateway in front of Lob refuses with a page of its own, which has only its status to give. */
function errorIn(body: Buffer): { code?: string; message?: string } | undefined {
  try {
    return (JSON.parse(body.toString()) as { error?: object }).error;
  } catch {
    return undefined;
  }
}

export class LobApi {
  /** Names the key without revealing it. Under another key, earlier letters may not be visible. */
  readonly identity: string;
  private readonly base: URL;
  private readonly authorization: string;
  private readonly turns = new FairSemaphore(1);
  private nextTurn = 0;

  constructor(url: URL) {
    if (!url.username) throw new Error('PRINT_URL needs the API key: lob://KEY@api.lob.com');
    this.base = new URL(`${isLocal(url) ? 'http' : 'https'}://${url.host}/v1/`);
    this.authorization = basicAuth(url);
    this.identity = createHash('sha256').update(`${url.username}@${url.host}`).digest('hex');
  }

  create(batchId: string, resource: LobResource, form: FormData, key: string): Promise<LobLetter> {
    return this.call(batchId, new URL(resource, this.base), { 'idempotency-key': key }, form);
  }

  /** Every letter or postcard whose metadata has this value. */
  async find(
    batchId: string,
    resource: LobResource,
    name: string,
    value: string,
  ): Promise<LobLetter[]> {
    const url = new URL(resource, this.base);
    url.searchParams.set(`metadata[${name}]`, value);
    url.searchParams.set('limit', String(PAGE_SIZE));
    const found: LobLetter[] = [];
    for (;;) {
      const page = await this.call<LobPage>(batchId, url);
      found.push(...page.data);
      // Only the cursor is taken from the link, so the key never goes to a host that a reply names.
      const after = page.next_url && new URL(page.next_url).searchParams.get('after');
      if (!after) return found;
      url.searchParams.set('after', after);
    }
  }

  private async waitForGap(): Promise<void> {
    const now = performance.now();
    const turn = Math.max(now, this.nextTurn);
    this.nextTurn = turn + REQUEST_GAP_MS;
    await sleep(turn - now);
  }

  /** Batches take turns, so that a single letter does not wait for all that a campaign has ready. */
  private async call<Reply>(
    batchId: string,
    url: URL,
    headers = {},
    form?: FormData,
  ): Promise<Reply> {
    await this.turns.take(batchId, () => this.waitForGap());

    const { status, body } = await exchange(url, {
      method: form ? 'POST' : 'GET',
      headers: { ...headers, authorization: this.authorization },
      body: form,
    });
    if (status >= 500) throw new Error(`Lob answered with HTTP ${status}`);
    if (status === 200) return JSON.parse(body.toString()) as Reply;
    const error = errorIn(body);
    throw new LobRefusal(status, error?.code ?? '', error?.message ?? `HTTP ${status}`);
  }
}
