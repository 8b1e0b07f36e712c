import type { LookupFunction } from 'node:net';

/**
 * Lets connections to one host share a look-up that is in flight. The system's resolver has two
 * threads, so a host whose DNS hangs would otherwise queue every other host behind its own requests.
 */
export function sharedLookup(lookup: LookupFunction): LookupFunction {
  const waiting = new Map<string, Parameters<LookupFunction>[2][]>();
  return (hostname, options, callback) => {
    const question = JSON.stringify([hostname, options]);
    const others = waiting.get(question);
    if (others) {
      others.push(callback);
      return;
    }
    const callbacks = [callback];
    waiting.set(question, callbacks);
    lookup(hostname, options, (...answer) => {
      waiting.delete(question);
      for (const each of callbacks) each(...answer);
    });
  };
}
