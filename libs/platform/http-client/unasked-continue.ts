import { subscribe } from 'node:diagnostics_channel';
import type { DiagnosticsChannel } from 'undici';

const CONTINUE = /^HTTP\/1\.[01] 100\b/;
const STATUS_START = 'HTTP/1.1 '.length;

/**
 * Some servers answer `100 Continue` to any POST, and RFC 9110 tells clients to skip it. undici drops
 * the connection, and has no option for this, so a request that was taken would count as failed. It
 * does skip other interim answers, so the status is changed to 102 before undici reads it.
 */
export function skipUnaskedContinue(): void {
  subscribe('undici:client:sendHeaders', (message) => {
    const { socket } = message as DiagnosticsChannel.ClientSendHeadersMessage;
    socket.prependListener('readable', function checkFirstBytes() {
      const bytes = socket.read() as Buffer | null;
      if (!bytes) return;
      socket.off('readable', checkFirstBytes);
      if (CONTINUE.test(bytes.toString('latin1', 0, 16))) bytes.write('102', STATUS_START);
      socket.unshift(bytes);
    });
  });
}
