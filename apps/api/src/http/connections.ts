import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import { noteNewConnection } from '#platform/concurrency';
import { ConnectionLimit, KEYLESS } from './connection-limit.js';
import { LeastRate } from './least-rate.js';

/** Above a lane's requests in flight, so that those are refused with an answer. */
const MAX_PER_LANE = 4096;
/** Unanswered requests on one connection. One read can bring thousands, and Node starts them all. */
const MAX_PIPELINED = 100;
/**
 * The system takes more of an answer only once a third of its send buffer has been read, which can be
 * over 1 MB. So a slow reader, such as one behind a proxy on this host, shows no progress for minutes.
 */
const WINDOWS_TO_READ = 10;

interface Connection {
  unanswered: number;
  /** The request whose body has not all come. */
  incoming?: IncomingMessage;
  sending: LeastRate;
  reading: LeastRate;
}

/** Closes the connections that cost too much: too many, too slow, or with too many requests. */
export class HttpConnections {
  private readonly open = new Map<Socket, Connection>();
  private readonly limit = new ConnectionLimit<Socket>(
    () => MAX_PER_LANE,
    (socket) => socket.destroy(),
  );

  constructor(server: Server, windowMs = LeastRate.WINDOW_MS) {
    server.on('connection', (socket: Socket) => {
      noteNewConnection();
      this.open.set(socket, {
        unanswered: 0,
        sending: new LeastRate(windowMs),
        reading: new LeastRate(WINDOWS_TO_READ * windowMs),
      });
      this.limit.assign(socket, KEYLESS);
      socket.once('close', () => {
        this.open.delete(socket);
        this.limit.remove(socket);
      });
    });
    // Pools open connections before they need them. A 408 on one would be read as the next request's answer.
    server.prependListener('clientError', (_, socket) => {
      if ((socket as Socket).bytesRead === 0) socket.destroy();
    });
    const timer = setInterval(() => this.closeSlow(), windowMs / 10).unref();
    server.once('close', () => clearInterval(timer));
  }

  /** False when the connection is closed, and so the request should be dropped. */
  begin(request: IncomingMessage): boolean {
    const connection = this.open.get(request.socket);
    if (!connection) return !request.socket.destroyed;
    if (++connection.unanswered > MAX_PIPELINED) request.socket.destroy();
    connection.incoming = request;
    return !request.socket.destroyed;
  }

  end(request: IncomingMessage): void {
    const connection = this.open.get(request.socket);
    if (!connection) return;
    connection.unanswered--;
    // A refused body is still read and dropped, and has to keep up the rate.
    if (!connection.incoming?.complete) return;
    connection.incoming = undefined;
    if (connection.unanswered > 0) return;
    connection.sending.restart();
    connection.reading.restart();
  }

  assign(socket: Socket, lane: string): void {
    if (this.open.has(socket)) this.limit.assign(socket, lane);
  }

  private closeSlow(): void {
    for (const [socket, { incoming, sending, reading }] of this.open) {
      // The parser stops reading while a request waits for memory, which is not the client's doing.
      const awaitsBody = incoming?.complete === false && !socket.isPaused();
      if (!awaitsBody) sending.restart();
      if (socket.writableLength === 0) reading.restart();
      const isTooSlow =
        (awaitsBody && sending.isTooSlow(socket.bytesRead)) ||
        (socket.writableLength > 0 && reading.isTooSlow(socket.bytesWritten));
      if (isTooSlow) socket.resetAndDestroy();
    }
  }
}
