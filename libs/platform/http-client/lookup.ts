import dns, { type LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';

/**
 * Asks DNS itself, as suits names that must be public. The system's resolver would also read the hosts
 * file, but it has two threads for the whole process, and two names whose DNS hangs would take both.
 */
export const lookUpInDns: LookupFunction = (hostname, { all }, callback) => {
  const questions = [dns.promises.resolve4(hostname), dns.promises.resolve6(hostname)] as const;
  void Promise.allSettled(questions).then(([v4, v6]) => {
    const addresses = [...addressesIn(v4, 4), ...addressesIn(v6, 6)];
    const [first] = addresses;
    if (first) callback(null, all ? addresses : first.address, first.family);
    else callback(v4.status === 'rejected' ? (v4.reason as Error) : new Error('No address'), []);
  });
};

const addressesIn = (answer: PromiseSettledResult<string[]>, family: number): LookupAddress[] =>
  answer.status === 'fulfilled' ? answer.value.map((address) => ({ address, family })) : [];

/** For names that may be private, and so may be known only to the hosts file or by a search domain. */
export const lookUpInSystem: LookupFunction = (hostname, options, callback) =>
  dns.lookup(hostname, options, callback);

/**
 * Lets connections to one host share a look-up that is in flight. A host whose DNS hangs would
 * otherwise have a question open for each request, and alone take both of the system's threads.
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
