import { once } from 'node:events';
import { createServer } from 'node:net';

const REPLIES = {
  EHLO: '250-sink\r\n250-PIPELINING\r\n250 8BITMIME',
  DATA: '354 Go on',
  QUIT: '221 Bye',
};
const DOT = '\r\n.\r\n';
/** One message in so many is kept whole, in `samples`. */
const SAMPLE_EVERY = 50;
/** A recipient here is never answered, nor is anything after it on that connection. */
export const STALLED_DOMAIN = 'stalled.example';
/** No recipient here exists. */
export const BOUNCING_DOMAIN = 'bouncing.example';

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
        begun: 0,
        signed: 0,
        samples: [],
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
    let isSample = false;
    let kept = '';
    const takeData = (length) => {
      sink.bytes += length;
      if (isSample || kept === '') kept += pending.slice(0, length);
    };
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
          takeData(at);
          if (kept.startsWith('DKIM-Signature:')) sink.signed++;
          if (isSample) sink.samples.push(kept);
          kept = '';
          sink.arrivals.set(recipient, sink.lastAt);
          replies += '250 Taken\r\n';
          inData = false;
        } else {
          const verb = pending.slice(0, 4);
          if (verb === 'RCPT') recipient = Buffer.from(pending.slice(9, at - 1)).toString();
          if (recipient?.endsWith(STALLED_DOMAIN)) break;
          inData = verb === 'DATA';
          isSample = inData && sink.begun++ % SAMPLE_EVERY === 0;
          const isRefused = verb === 'RCPT' && recipient.endsWith(BOUNCING_DOMAIN);
          replies += `${isRefused ? '550 5.1.1 No such user' : (REPLIES[verb] ?? '250 OK')}\r\n`;
        }
        pending = pending.slice(at + ending.length);
      }
      if (inData && pending.length > DOT.length) {
        takeData(pending.length - DOT.length);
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
