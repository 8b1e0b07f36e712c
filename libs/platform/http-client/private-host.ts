import ipaddr from 'ipaddr.js';

/**
 * True for a URL's `hostname` that is not public on its face, so it can be refused when it is given.
 * What a name resolves to may change, so that is judged at each connection instead.
 */
export function isPrivateHost(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  if (ipaddr.isValid(host)) return ipaddr.parse(host).range() !== 'unicast';
  return /(^|\.)localhost\.?$/.test(host);
}
