import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import {
  countWork,
  FairShare,
  inputBudget,
  keylessAt,
  overloaded,
  runInTurn,
  type Hold,
} from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { log } from '#platform/logging';
import { KB } from '#platform/units';
import type { RequestMetrics } from '../metrics/request-metrics.js';
import type { HttpConnections } from './connections.js';
import { pacedOf } from './paced-request.js';
import { whenOver } from './when-over.js';

/** Room for the login form, the only body that is read before its sender is known. */
export const MAX_KEYLESS_BODY_BYTES = 8 * KB;

// One lane can hold half of each.
const knownRequests = new FairShare({ size: 4096 });
const keylessRequests = new FairShare({ size: 1024 });
const awaitingTurn = new FairShare({ size: 16_384, guaranteed: 4096 });

/** Otherwise each step of a request would wait behind thousands of new ones, and none would end. */
const AFTER_BEGUN_WORK = 1;

declare module 'fastify' {
  interface FastifyRequest {
    admission: Admission;
  }
}

/**
 * Whose request this is, and what it holds. All of that is given back only once the client has gone
 * and the handler has answered, or hanging up would be a way to start any amount of work.
 */
export class Admission {
  /** An account's id, or another known caller's name. Undefined for a keyless request. */
  caller?: string;
  private place?: { share: FairShare; lane: string };
  private input?: Hold;
  private isAtWork = false;
  private onAnswer?: () => void;
  private isClosed = false;

  constructor(
    private readonly request: FastifyRequest,
    private readonly connections: HttpConnections,
  ) {}

  /** Keyless requests have a lane for each route, so that a flood of one leaves the others open. */
  get lane(): string {
    return this.caller ?? keylessAt(this.request.routeOptions.url ?? 'no route');
  }

  get hold(): Hold {
    this.input ??= inputBudget.open(this.lane);
    if (this.isClosed && !this.isAtWork) this.input.release();
    return this.input;
  }

  admitAs(caller: string): void {
    this.caller = caller;
    this.connections.assign(this.request.socket, caller);
    this.takePlace(knownRequests);
  }

  startWork(): void {
    this.isAtWork = !this.isClosed;
  }

  /** A keyless request takes its place only now, so one whose body never ends has none. */
  startHandler(): void {
    if (this.caller === undefined) this.takePlace(keylessRequests);
    if (this.isClosed && !this.isAtWork) throw clientGone();
    this.isAtWork = true;
  }

  whenAnswered(): Promise<void> {
    return new Promise((resolve) => (this.onAnswer = resolve));
  }

  endWork(): void {
    this.isAtWork = false;
    this.onAnswer?.();
    if (this.isClosed) this.release();
  }

  close(): void {
    this.isClosed = true;
    if (!this.isAtWork) this.release();
  }

  private takePlace(share: FairShare): void {
    const { lane } = this;
    if (this.isClosed) throw clientGone();
    if (!share.hasRoom(lane)) throw overloaded();
    this.leavePlace();
    share.add(lane, 1);
    if (share === knownRequests) countWork(lane, 1);
    this.place = { share, lane };
  }

  private leavePlace(): void {
    if (this.place?.share === knownRequests) countWork(this.place.lane, -1);
    this.place?.share.giveBack(this.place.lane);
    this.place = undefined;
  }

  private release(): void {
    this.leavePlace();
    this.input?.release();
  }
}

/**
 * Goes on with a request, if only to refuse it, in its lane's turn. Refusing at once would let clients
 * that ask again at once fill every pass of the event loop, and only a few connections are accepted in each.
 */
export function beginInTurn(request: FastifyRequest, lane: string, begin: () => void): void {
  // Only pipelining or hanging up can put more in line than the lane has connections.
  if (!awaitingTurn.hasRoom(lane)) {
    request.socket.destroy();
    return;
  }
  awaitingTurn.add(lane, 1);
  const step = () => {
    awaitingTurn.giveBack(lane);
    begin();
  };
  void runInTurn(lane, step, AFTER_BEGUN_WORK);
}

export const clientGone = () => new Refusal(400, 'aborted', 'The client went away');

/** For a guard, once it knows who is calling. Past that caller's share of requests it throws a 503. */
export const admitAs = ({ request }: FastifyReply, caller: string) =>
  request.admission.admitAs(caller);

/** The request's share of the process's memory, which it keeps until it is over. */
export const holdFor = ({ request }: FastifyReply) => request.admission.hold;

/** The first and last thing that happens to a request: its id, its admission, one log line. */
export function admitAndLog(
  server: FastifyInstance,
  connections: HttpConnections,
  metrics: RequestMetrics,
): void {
  server.decorateRequest('admission', null as unknown as Admission);
  server.addHook('onRequest', (request, reply, done) => {
    const startedAt = performance.now();
    if (!connections.begin(request.raw)) {
      reply.hijack();
      done();
      return;
    }
    request.admission = new Admission(request, connections);
    pacedOf(request).owner = request.admission;
    whenOver(reply, () => {
      request.admission.close();
      connections.end(request.raw);
      const { id: reqId, method, caller } = request;
      // The pattern, as the URL may hold a key or an address.
      const route = request.routeOptions.url;
      const status = reply.raw.headersSent ? reply.statusCode : undefined;
      const ms = performance.now() - startedAt;
      metrics.record(method, route, status, ms);
      log.info(
        { reqId, method, route, status, ms: Math.round(ms), accountId: caller?.account.id },
        'request',
      );
    });
    reply.header('x-request-id', request.id);
    done();
  });
}
