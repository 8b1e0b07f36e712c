import { hostname } from 'node:os';
import { unescape } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import type { SMTPConnectionAuth, SMTPConnectionOptions } from 'nodemailer/lib/smtp-connection';
import { isLoopback, type Settings } from '#platform/config';
import { messageOf } from '#platform/errors';
import { defaultEhloName, isHostName } from './ehlo-name.js';
import { OAUTH_OPTIONS, readOAuthGrant } from './oauth-grant.js';
import { OAUTH_METHOD, xoauth2Handler } from './oauth-login.js';
import {
  PROVIDER_NAMES,
  providerAt,
  PROVIDERS,
  type Provider,
  type ProviderName,
} from './providers.js';
import { UrlOptions } from './url-options.js';

export interface SmtpAddress {
  options: SMTPConnectionOptions & { host: string; port: number };
  login?: SMTPConnectionAuth;
}

export interface RelayConfig {
  name: string;
  target: { folder: string } | SmtpAddress;
  /** For each worker. */
  connections: number;
  /** Recipients a second, over all workers. */
  rate?: number;
  /** Recipients in any 24 hours, over all workers. */
  daily?: number;
  /** Recipients in one transaction. */
  maxRecipients?: number;
  /** Lower-case names of the headers that the relay replaces, which DKIM must leave out. */
  unsignedHeaders: string[];
  provider?: ProviderName;
  needsOwnSender?: true;
  /** Asks for a report on success as well as on delay and failure (RFC 3461). */
  asksForDsn: boolean;
  /** The SES configuration set, for mail that names none. */
  configurationSet?: string;
}

type RelaySettings = Pick<Settings, 'smtpUrl' | 'smtpConnections' | 'publicUrl' | 'bounceDomain'>;

const OPTIONS = [
  'name',
  'rate',
  'daily',
  'connections',
  'provider',
  'ehlo',
  'dsn',
  'configuration_set',
  ...OAUTH_OPTIONS,
] as const;
type Options = UrlOptions<(typeof OPTIONS)[number]>;

/** The relays in SMTP_URL, best first. A fault throws one line, which never holds a password. */
export function readRelayConfigs(settings: RelaySettings): RelayConfig[] {
  const urls = (settings.smtpUrl?.match(/\S+/g) ?? []).map(parseUrl);
  const configs = urls.map((url, index) => {
    try {
      return readRelay(url, settings);
    } catch (error) {
      const where = urls.length > 1 ? `SMTP_URL, relay ${index + 1}` : 'SMTP_URL';
      throw new Error(`${where}: ${messageOf(error)}`, { cause: error });
    }
  });
  const names = configs.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new Error(`SMTP_URL: two relays are named ${repeated}. Give each a ?name=`);
  return configs;
}

function parseUrl(text: string): URL {
  if (/^(smtps?|file):\/\//.test(text) && URL.canParse(text)) return new URL(text);
  throw new Error(
    'SMTP_URL must be a valid URL that starts with smtp:// or smtps:// or file://, or several ' +
      'between spaces. Percent-encode any space, /, ? or # in a password',
  );
}

function readRelay(url: URL, settings: RelaySettings): RelayConfig {
  if (url.hash) throw new Error('write # as %23');
  const options = new UrlOptions(url, OPTIONS);
  const providerName = providerOf(url, options);
  const provider: Provider | undefined = providerName && PROVIDERS[providerName];
  const target =
    url.protocol === 'file:'
      ? { folder: fileURLToPath(url) }
      : readAddress(url, options, providerName, settings);
  const name = options.text('name', 'up to 64 letters, digits, ".", ":", "_" or "-"', (value) =>
    /^[\w.:-]{1,64}$/.test(value),
  );
  if (name === 'all')
    throw new Error('name must not be "all", which --relays reads as every relay');
  const configurationSet = options.text(
    'configuration_set',
    'up to 64 letters, digits, "_" or "-"',
    (value) => /^[\w-]{1,64}$/.test(value),
  );
  if (configurationSet && providerName !== 'ses')
    throw new Error('configuration_set is for SES: add provider=ses');
  const asksForDsn = options.text('dsn', '"success"', (value) => value === 'success') !== undefined;
  if (asksForDsn && !settings.bounceDomain)
    throw new Error('dsn needs BOUNCE_DOMAIN, or the reports have nowhere to go');
  return {
    name:
      name ??
      ('folder' in target ? target.folder : `${target.options.host}:${target.options.port}`),
    target,
    connections:
      options.wholeNumber('connections', 1000) ??
      Math.min(settings.smtpConnections, provider?.connections ?? Infinity),
    rate: options.positiveNumber('rate'),
    daily: options.wholeNumber('daily', 1_000_000_000),
    maxRecipients: provider?.maxRecipients,
    unsignedHeaders: provider?.unsignedHeaders ?? [],
    provider: providerName,
    needsOwnSender: provider?.needsOwnSender,
    asksForDsn,
    configurationSet,
  };
}

function providerOf(url: URL, options: Options) {
  const named = (value?: string) => PROVIDER_NAMES.find((name) => name === value?.toLowerCase());
  const expected = `one of ${PROVIDER_NAMES.join(', ')}`;
  const given = options.text('provider', expected, (value) => named(value) !== undefined);
  return named(given) ?? providerAt(url.hostname);
}

function readAddress(
  url: URL,
  options: Options,
  provider: ProviderName | undefined,
  { publicUrl }: RelaySettings,
): SmtpAddress {
  if (!url.hostname) throw new Error('the host is missing');
  // This also catches two URLs with a comma between them, where the second would be ignored.
  if (url.pathname.length > 1) {
    throw new Error('a relay has no path. Put spaces between URLs, and write / in a login as %2F');
  }
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const secure = url.protocol === 'smtps:';
  const user = unescape(url.username);
  const grant = readOAuthGrant(options, provider);
  if (grant && (!user || url.password)) {
    throw new Error('OAuth needs the mailbox as the user name, and no password');
  }
  const secret = grant ? { method: OAUTH_METHOD } : { pass: unescape(url.password) };
  const login = user ? { user, ...secret } : undefined;
  const requireTLS = login !== undefined && !isLoopback(host);
  return {
    login,
    options: {
      host,
      port: Number(url.port) || (secure ? 465 : login ? 587 : 25),
      name:
        options.text('ehlo', 'a host name, such as mail.example.com', isHostName) ??
        defaultEhloName({ publicUrl, machine: hostname(), user }),
      secure,
      requireTLS,
      customAuth: grant && { [OAUTH_METHOD]: xoauth2Handler(user, grant) },
      // Where TLS is optional an attacker can strip it, so checking the certificate would only stop mail.
      tls: { rejectUnauthorized: secure || requireTLS },
      connectionTimeout: 10_000,
      greetingTimeout: 30_000,
      // RFC 5321 allows the relay ten minutes to answer the final dot.
      socketTimeout: 11 * 60_000,
      // Closing politely would flush a half-sent message first.
      socketCloseTimeout: 0,
    },
  };
}
