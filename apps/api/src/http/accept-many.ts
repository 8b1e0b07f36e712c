import { spawn, type SendHandle } from 'node:child_process';
import { on, once } from 'node:events';
import type { Server } from 'node:net';
import { log } from '#platform/logging';

/** With Node's 511, one client's burst of connections makes the system drop those of others. */
export const BACKLOG = 4096;
const COPIES = 32;
const COPYING_MS = 10_000;
const SEND_BACK = `process.on('message', (copies, handle) => {
  while (copies--) process.send('copy', handle);
})`;

/** Node's own wrapper of a socket, as its cluster module uses it. */
interface Handle {
  onconnection(status: number, client: unknown): void;
  listen(backlog: number): number;
  close(): void;
}

/** Node cannot duplicate a descriptor, but one that is sent between processes arrives as a new one. */
async function copiesOf(handle: Handle): Promise<Handle[]> {
  const child = spawn(process.execPath, ['--eval', SEND_BACK], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    env: { ...process.env, NODE_OPTIONS: '' },
    signal: AbortSignal.timeout(COPYING_MS),
  });
  const copies: Handle[] = [];
  try {
    await once(child, 'spawn');
    // A failure to send shows as an early end.
    child.send(COPIES, handle as unknown as SendHandle, () => undefined);
    for await (const [, copy] of on(child, 'message', { close: ['exit'] })) {
      if (copies.push(copy as Handle) < COPIES) continue;
      child.kill();
      await once(child, 'exit');
      return copies;
    }
    throw new Error('The process that copies it ended early');
  } catch (err) {
    // The server works without them, so this is no reason not to start.
    log.warn({ err }, 'could not copy the listening socket, so bursts of connections will be slow');
    for (const copy of copies) copy.close();
    return [];
  }
}

/**
 * Node accepts one connection for each listening descriptor in a pass of the event loop. Behind another
 * client's thousand connections, a new one would so wait a thousand passes. This listens on copies of
 * the server's descriptor too, and their connections are the server's own. It gives a function that closes
 * the copies: call that before closing the server.
 */
export async function acceptManyInEachPass(server: Server): Promise<() => void> {
  const { _handle: handle } = server as unknown as { _handle: Handle };
  const copies = process.platform === 'win32' ? [] : await copiesOf(handle);
  for (const copy of copies) {
    copy.onconnection = (status, client) => handle.onconnection(status, client);
    copy.listen(BACKLOG);
  }
  return () => copies.splice(0).forEach((copy) => copy.close());
}
