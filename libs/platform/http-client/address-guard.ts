import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { buildConnector } from 'undici';
import { sharedLookup } from './lookup.js';

// No request is given longer than this, so a slow connection ends at the request's own time limit.
const CONNECT_TIMEOUT_MS = 30_000;
// ipaddr.js calls every range that it does not know "unicast", but only this one is on the internet.
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** Whether a connection may be opened to this IP address. */
export type AddressRule = (address: string) => boolean;

export const isPublicAddress: AddressRule = (address) => {
  const parsed = ipaddr.parse(address);
  if (parsed instanceof ipaddr.IPv6 && !parsed.match(GLOBAL_IPV6)) return false;
  return parsed.range() === 'unicast';
};

/** False for 0.0.0.0 and ::, which name no host but connect to this one. */
export const isHostAddress: AddressRule = (address) =>
  ipaddr.parse(address).range() !== 'unspecified';

/**
 * True for a URL's `hostname` that is private without a look-up, so it can be refused when it is
 * given. What a name resolves to may change, so that is checked at each connection instead.
 */
export function isPrivateHost(hostname: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  return isIP(host) ? !isPublicAddress(host) : /(^|\.)localhost\.?$/.test(host);
}

export class AddressRefused extends Error {}

/**
 * Opens sockets only to addresses that `allows` accepts. The socket uses the very answer that was
 * checked, so a name cannot resolve one way for the check and another for the connection.
 */
export function guardedConnector(
  lookUp: LookupFunction,
  allows: AddressRule,
): buildConnector.connector {
  const lookup = checkedLookup(sharedLookup(lookUp), allows);
  const connect = buildConnector({ lookup, timeout: CONNECT_TIMEOUT_MS });
  return (target, callback) => {
    // Node calls `lookup` only for a name.
    if (isIP(target.hostname) && !allows(target.hostname)) callback(new AddressRefused(), null);
    else connect(target, callback);
  };
}

/** One refused address refuses the name, as Node may try any of them. */
function checkedLookup(lookup: LookupFunction, allows: AddressRule): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, options, (error, answer, family) => {
      if (error) {
        callback(error, []);
        return;
      }
      const addresses = Array.isArray(answer) ? answer.map(({ address }) => address) : [answer];
      const allowed = addresses.every((address) => ipaddr.isValid(address) && allows(address));
      if (allowed) callback(null, answer, family);
      else callback(new AddressRefused(), []);
    });
}
