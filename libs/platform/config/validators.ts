import { Resolver } from 'node:dns';
import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { EnvError, makeExactValidator } from 'envalid';

// envalid's own validators do not fit: `num` reads "10s" as 10, `port` refuses 0, and `url` prints
// the value, password included. Each message here reads on from the setting's name.

export const wholeNumber = (min: number, max: number) =>
  makeExactValidator((value) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new EnvError(
      `must be a whole number from ${min} to ${max}, not ${JSON.stringify(value)}`,
    );
  });

export const port = wholeNumber(0, 65535);

function chosen(value: string, choices: string[]): string {
  if (choices.includes(value.toLowerCase())) return value.toLowerCase();
  throw new EnvError(`must be one of ${choices.join(', ')}, not ${JSON.stringify(value)}`);
}

export const oneOf = (...choices: string[]) =>
  makeExactValidator((value) => chosen(value, choices));

export const flag = makeExactValidator((value) =>
  ['true', '1'].includes(chosen(value, ['true', 'false', '1', '0'])),
);

/** The message leaves the value out, as a URL may hold a password. */
export const url = (...schemes: string[]) =>
  makeExactValidator((value) => {
    const starts = schemes.map((scheme) => `${scheme}://`);
    if (URL.canParse(value) && starts.some((start) => value.startsWith(start))) return value;
    throw new EnvError(`must be a valid URL that starts with ${starts.join(' or ')}`);
  });

export const domainName = makeExactValidator((value) => {
  const name = domainToASCII(value.replace(/\.$/, ''));
  if (/^([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z][a-z\d-]*$/.test(name) && !/[/?#\\]/.test(value))
    return name;
  throw new EnvError(`must be a domain, such as bounces.example.com, not ${JSON.stringify(value)}`);
});

export const dnsServers = makeExactValidator((value) => {
  const servers = value.split(/\s*,\s*/);
  try {
    new Resolver().setServers(servers);
    return servers;
  } catch {
    throw new EnvError('must be IP addresses, each with an optional port, between commas');
  }
});

function isNetwork(network: string): boolean {
  const [, address = '', bits = 1] = /^([^/]*)(?:\/([1-9]\d*))?$/.exec(network) ?? [];
  const version = isIP(address);
  return version !== 0 && Number(bits) <= (version === 4 ? 32 : 128);
}

export const networks = makeExactValidator((value) => {
  const list = value.split(/\s*,\s*/);
  if (list.every(isNetwork)) return list;
  throw new EnvError('must be IP addresses or ranges such as 10.0.0.0/8, between commas');
});
