import { Resolver } from 'node:dns';
import { isIP } from 'node:net';

export type Environment = Record<string, string | undefined>;

/** An empty value counts as unset, which is how Compose passes on a variable that has none. */
export const text = (env: Environment, name: string) => env[name]?.trim() || undefined;

export function required<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Error(`${name} is not set`);
  return value;
}

export function wholeNumber(env: Environment, name: string, min: number, max: number) {
  const value = text(env, name);
  if (value === undefined) return undefined;
  if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
  throw new Error(`${name} must be a whole number from ${min} to ${max}, not "${value}"`);
}

export function oneOf(env: Environment, name: string, choices: string[]) {
  const value = text(env, name)?.toLowerCase();
  if (value === undefined || choices.includes(value)) return value;
  throw new Error(`${name} must be one of ${choices.join(', ')}, not "${value}"`);
}

export function flag(env: Environment, name: string) {
  const value = oneOf(env, name, ['true', 'false', '1', '0']);
  return value === undefined ? undefined : value === 'true' || value === '1';
}

/** The message leaves the value out, as a URL may hold a password. */
export function url(env: Environment, name: string, schemes: string[]) {
  const value = text(env, name);
  if (value === undefined) return undefined;
  const starts = schemes.map((scheme) => `${scheme}://`);
  if (URL.canParse(value) && starts.some((start) => value.startsWith(start))) return value;
  throw new Error(`${name} must be a valid URL that starts with ${starts.join(' or ')}`);
}

export function dnsServers(env: Environment, name: string) {
  const servers = text(env, name)?.split(/\s*,\s*/);
  try {
    if (servers) new Resolver().setServers(servers);
    return servers;
  } catch {
    throw new Error(`${name} must be IP addresses, each with an optional port, between commas`);
  }
}

function isNetwork(network: string): boolean {
  const [, address = '', bits = 1] = /^([^/]*)(?:\/([1-9]\d*))?$/.exec(network) ?? [];
  const version = isIP(address);
  return version !== 0 && Number(bits) <= (version === 4 ? 32 : 128);
}

export function networks(env: Environment, name: string) {
  const list = text(env, name)?.split(/\s*,\s*/);
  if (list === undefined || list.every(isNetwork)) return list;
  throw new Error(`${name} must be IP addresses or ranges such as 10.0.0.0/8, between commas`);
}
