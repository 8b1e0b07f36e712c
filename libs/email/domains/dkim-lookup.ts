import { Resolver } from 'node:dns/promises';
import type { Domain } from './domain.entity.js';
import { dkimRecordName } from './names.js';

export type Finding =
  | { record: 'found' }
  /** `unanswered` says nothing about the record: DNS timed out or failed. */
  | { record: 'absent' | 'unanswered'; detail: string };

const keyIn = (strings: string[]) =>
  /(?:^|;)p=([^;]*)/.exec(strings.join('').replace(/\s/g, ''))?.[1];

export async function lookUpDkim(domain: Domain, servers: string[] | undefined): Promise<Finding> {
  // A new resolver each time, as one remembers for a while that a record was missing.
  const resolver = new Resolver({ timeout: 1500, tries: 2 });
  if (servers) resolver.setServers(servers);
  const { full } = dkimRecordName(domain);
  try {
    const records = await resolver.resolveTxt(full);
    if (records.some((record) => keyIn(record) === domain.publicKey)) return { record: 'found' };
    return {
      record: 'absent',
      detail: `The TXT record at ${full} does not hold this domain's key`,
    };
  } catch (error) {
    const { code = 'no answer' } = error as NodeJS.ErrnoException;
    return code === 'ENOTFOUND' || code === 'ENODATA'
      ? { record: 'absent', detail: `There is no TXT record at ${full}` }
      : { record: 'unanswered', detail: `DNS gave no answer for ${full} (${code})` };
  }
}
