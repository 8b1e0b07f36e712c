import type { WaitBudget } from './wait-budget.js';

/** What differs between idempotent routes. */
export interface KeyPolicy {
  /** Keys are scoped by account and by this name. */
  route: string;
  /** From the first success, by the database's clock. Null is for ever. */
  lifeSeconds: number | null;
  /** The key that the header carries, if any. Throws the route's refusal for a bad one. */
  readKey(header: string): string | undefined;
}

export interface KeyedRequest {
  account: { id: string; onMismatch: 'replay' | 'reject' };
  keyHeader: string | undefined;
  /** What the client sent, before anything in it is resolved. It is only fingerprinted. */
  body: unknown;
  /** Look for a replay before doing any work, where that work is costly or rate limited. */
  lookFirst?: boolean;
}

export interface KeyScope {
  accountId: string;
  route: string;
  key: string;
}

/** The key that one request asks to store. A request without a key has null, and always wins. */
export interface NewKey {
  requestId: string;
  accountId: string;
  route: string;
  key: string | null;
  fingerprint: string | null;
  lifeSeconds: number | null;
  /** Shared by every wait that the request makes. */
  waitBudget: WaitBudget;
}

/** What is remembered of a success. */
export interface Receipt {
  resourceIds: string[];
  /** The body to replay, for a route that replays it byte for byte. */
  response: string | null;
}

export interface Answer extends Receipt {
  replayed: boolean;
  mismatch: boolean;
}
