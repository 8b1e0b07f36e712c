import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/i;

export const isHostName = (name: string) =>
  name.length <= 253 && !isIP(name) && name.split('.').every((label) => LABEL.test(label));

const isFullyQualified = (name: string) =>
  isHostName(name) && name.includes('.') && !/(^|\.)localhost(\.|$)|\.localdomain$/i.test(name);

/**
 * The name to greet a relay with when the operator gave none. On a machine whose name has no dot,
 * such as any container, nodemailer would say [127.0.0.1], which Google's relay answers with 421.
 */
export function defaultEhloName(known: { publicUrl?: string; machine: string; user?: string }) {
  const { publicUrl, machine, user } = known;
  const candidates = [publicUrl && new URL(publicUrl).hostname, machine, user?.split('@')[1]];
  const qualified = candidates
    .map((name) => domainToASCII(name ?? '').replace(/\.$/, ''))
    .find(isFullyQualified);
  if (qualified) return qualified;

  const words = machine
    .split('.')[0]
    ?.slice(0, 63)
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const label = words?.join('-');
  // .internal is reserved for private use, so this claims nobody's domain.
  return `${label && label !== 'localhost' ? label : 'sendonce'}.internal`;
}
