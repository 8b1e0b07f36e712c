// The program of the threads that `off-loop.ts` starts.
import { Piscina } from 'piscina';
import { composeOrFault, type Message } from './compose.js';

export { summaryOrFault } from './summary.js';

export function composeMoving(message: Message): Uint8Array | string {
  for (const file of message.attachments) file.content = Buffer.from(file.content.buffer);
  const composed = composeOrFault(message);
  // A small Buffer is a part of one that Node shares out, which cannot be moved.
  const isMovable = typeof composed !== 'string' && composed.length >= Buffer.poolSize;
  return isMovable ? (Piscina.move(composed) as Buffer) : composed;
}
