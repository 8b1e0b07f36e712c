import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyReply, preSerializationHookHandler } from 'fastify';
import { FairShare, keylessAt, runInLane, runInTurn } from '#platform/concurrency';
import { KB, MB, piecesOf } from '#platform/units';
import { admitAs, clientGone } from './admission.js';
import { discardUnreadBody } from './discard-body.js';
import { whenOver } from './when-over.js';
import { yieldingToConnections } from './yield-to-connections.js';

/** Smaller answers are not counted: the system's socket buffer takes them whole. */
const PIECE_BYTES = 64 * KB;
/** What a stream of unknown length is taken to hold. */
const STREAM_BYTES = MB;

/** Bytes of answers that clients have not read yet. A lane over its share starts no more handlers. */
const unread = new FairShare({ size: 96 * MB, guaranteed: 8 * MB });
/** An answer's size is known only once it is in memory, so only a few are made at once. */
const reads = new FairShare({ size: 10, guaranteed: 3 });
const counted = new WeakSet<FastifyReply>();

function keepCounted(reply: FastifyReply, lane: string, bytes: number): void {
  counted.add(reply);
  if (reply.request.socket.destroyed) unread.giveBack(lane, bytes);
  else whenOver(reply, () => unread.giveBack(lane, bytes));
}

/** For a stream that a link opens without a key. It waits for room in its owner's share. */
export async function admitDownload(reply: FastifyReply, accountId: string, heldBytes: number) {
  reply.request.admission.endWork();
  admitAs(reply, accountId);
  await unread.take(accountId, heldBytes);
  keepCounted(reply, accountId, heldBytes);
}

/** Counts a large answer, and sends it in pieces so that a client's progress can be seen. */
function countAnswer(reply: FastifyReply, payload: unknown): unknown {
  const count = (bytes: number) => {
    if (bytes <= PIECE_BYTES || counted.has(reply)) return;
    const { lane } = reply.request.admission;
    unread.add(lane, bytes);
    keepCounted(reply, lane, bytes);
  };
  if (payload instanceof Readable) {
    const length = Number(reply.getHeader('content-length'));
    // The other streams are read from Postgres, and a statement already waits for new connections.
    const mustYield = length > PIECE_BYTES && !counted.has(reply);
    count(Number.isNaN(length) ? STREAM_BYTES : length);
    return mustYield ? yieldingToConnections(payload) : payload;
  }
  const isWhole = typeof payload === 'string' || Buffer.isBuffer(payload);
  if (!isWhole || payload.length <= PIECE_BYTES) return payload;
  const bytes = typeof payload === 'string' ? Buffer.from(payload) : payload;
  count(bytes.length);
  reply.header('content-length', bytes.length);
  return yieldingToConnections(Readable.from(piecesOf(bytes, PIECE_BYTES), { objectMode: false }));
}

/** Fastify writes out the JSON as soon as it is told to go on, and an answer can be megabytes. */
const serializeInTurn: preSerializationHookHandler = ({ admission }, _reply, payload, goOn) =>
  void runInTurn(admission.lane, () => goOn(null, payload));

/** Runs a handler once its lane has room, and with its queries counted as the lane's. */
async function runFairly(reply: FastifyReply, handle: () => unknown): Promise<unknown> {
  const { admission, method, socket } = reply.request;
  const { lane, caller = keylessAt('any route') } = admission;
  const isRead = method === 'GET' || method === 'HEAD';
  admission.startHandler();
  // Nest's handlers return only when the client has read everything, so this waits for the answer.
  const answered = admission.whenAnswered();
  let result: unknown;
  const start = () => {
    if (isRead && socket.destroyed) throw clientGone();
    result = handle();
    return Promise.race([result, answered]);
  };
  const run = async () => {
    await unread.take(lane, 0);
    await runInLane(caller, () => runInTurn(lane, start));
  };
  await (isRead ? reads.run(lane, run) : run());
  // Given nothing, Fastify would answer for a handler that is about to, or whose answer awaits its turn.
  return (await result) ?? reply;
}

/** Puts every route that is added from here on under its caller's shares. */
export function shareHandlers(server: FastifyInstance): void {
  server.addHook('onRoute', (route) => {
    const { handler, url, config } = route;
    // However many ask, one check runs at a time, and a balancer must always get its answer.
    if (url === '/health') return;
    // A send has a small answer and shares its statements, so it needs only its place.
    const isSend = config?.rules?.access === 'sending';
    if (!isSend) route.preSerialization = [route.preSerialization ?? [], serializeInTurn].flat();
    route.handler = function (request, reply) {
      if (!isSend) return runFairly(reply, () => handler.call(this, request, reply));
      request.admission.startHandler();
      return handler.call(this, request, reply);
    };
  });
  server.addHook('onSend', (request, reply, payload, done) => {
    const sent = countAnswer(reply, payload);
    discardUnreadBody(reply);
    request.admission.endWork();
    done(null, sent);
  });
}
