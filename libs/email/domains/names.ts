import { getDomain, getSubdomain } from 'tldts';
import { parseMailbox } from '#email/mime';
import { invalid } from '#platform/errors';

// Leaves room for the selector and "._domainkey." within the 253 characters of a DNS name.
const MAX_NAME = 220;

/** Read as a sender's domain is, so that no spelling of one can differ from the other. */
export function readDomainName(text: string): string {
  const given = text.trim().replace(/\.$/, '');
  const name = /[@<>]/.test(given) ? undefined : parseMailbox(`a@${given}`)?.address.slice(2);
  if (!name || name.length > MAX_NAME || !getDomain(name)) {
    throw invalid('name', 'name must be a domain name, such as example.com');
  }
  return name;
}

export const domainOf = (address: string) => address.slice(address.lastIndexOf('@') + 1);

/** `a.example.com`, `example.com`, `com`. */
export const nameAndParents = (name: string) =>
  name.split('.').map((_label, index, labels) => labels.slice(index).join('.'));

export function dkimRecordName({ name, selector }: { name: string; selector: string }) {
  const host = `${selector}._domainkey`;
  const subdomain = getSubdomain(name);
  // DNS providers ask for the name within the registered domain's zone.
  return { inZone: subdomain ? `${host}.${subdomain}` : host, full: `${host}.${name}` };
}
