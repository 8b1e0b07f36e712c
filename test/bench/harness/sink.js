import { once } from 'node:events';
import { createServer } from 'node:net';

const REPLIES = {
  EHLO: '250-sink\r\n250-PIPELINING\r\n250 8BITMIME',
  DATA: '354 Go on',
  QUIT: '221 Bye',
};
const DOT = '\r\n.\r\n';
/** A recipient here is never answered, nor is anything after it on that connection. */
export const STALLED_DOMAIN = 'stalled.example';

/**
 * An SMTP server that only notes who got mail, and when. The tests' sink would use a whole core at
 * these rates and so hide the difference between the senders.
 */
export async function startSink() {
  const sink = {
    arrivals: new Map(),
    reset() {
      Object.assign(sink, {
        count: 0,
        connections: 0,
        bytes: 0,
        firstAt: undefined,
        lastAt: undefined,
      });
      sink.arrivals.clear();
    },
  };
  sink.reset();

  const server = createServer({ noDelay: true }, (socket) => {
    sink.connections++;
    let pending = '';
    let recipient;
    let inData = false;
    socket
      .setEncoding('latin1')
      .on('error', () => undefined)
      .write('220 sink\r\n');
    socket.on('data', (text) => {
      pending += text;
      let replies = '';
      for (;;) {
        const ending = inData ? DOT : '\r\n';
        const at = pending.indexOf(ending);
        if (at === -1) break;
        if (inData) {
          sink.lastAt = performance.now();
          sink.firstAt ??= sink.lastAt;
          sink.count++;
          sink.bytes += at;
          sink.arrivals.set(recipient, sink.lastAt);
          replies += '250 Taken\r\n';
          inData = false;
        } else {
          const verb = pending.slice(0, 4);
          if (verb === 'RCPT') recipient = Buffer.from(pending.slice(9, at - 1)).toString();
          if (recipient?.endsWith(STALLED_DOMAIN)) break;
          inData = verb === 'DATA';
          replies += `${REPLIES[verb] ?? '250 OK'}\r\n`;
        }
        pending = pending.slice(at + ending.length);
      }
      if (inData && pending.length > DOT.length) {
        sink.bytes += pending.length - DOT.length;
        pending = pending.slice(-DOT.length);
      }
      if (replies) socket.write(replies);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(sink, {
    url: `smtp://127.0.0.1:${server.address().port}`,
    close: () => void server.close(),
  });
}
