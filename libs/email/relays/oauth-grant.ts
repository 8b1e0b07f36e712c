import { isLoopback } from '#platform/config';
import type { ProviderName } from './providers.js';
import type { UrlOptions } from './url-options.js';

export const OAUTH_OPTIONS = [
  'oauth_client_id',
  'oauth_client_secret',
  'oauth_refresh_token',
  'oauth_tenant',
  'oauth_token_url',
  'oauth_scope',
] as const;

type OAuthOption = (typeof OAUTH_OPTIONS)[number];

/** What to ask a token endpoint with. Without a refresh token it is the client credentials grant. */
export interface OAuthGrant {
  tokenUrl: URL;
  clientId: string;
  clientSecret?: string;
  refreshToken?: string;
  scope?: string;
}

const GOOGLE_TOKEN_URL = 'https://oauth2.googleapis.com/token';
const MICROSOFT_USER_SCOPE = 'https://outlook.office.com/SMTP.Send offline_access';
const MICROSOFT_APP_SCOPE = 'https://outlook.office365.com/.default';

/** Undefined when the URL has no OAuth option. */
export function readOAuthGrant(
  options: Pick<UrlOptions<OAuthOption>, 'has' | 'text'>,
  provider: ProviderName | undefined,
): OAuthGrant | undefined {
  if (!OAUTH_OPTIONS.some((name) => options.has(name))) return undefined;
  const read = (name: OAuthOption) => options.text(name, 'given a value', (value) => value !== '');
  const clientId = read('oauth_client_id');
  const clientSecret = read('oauth_client_secret');
  const refreshToken = read('oauth_refresh_token');
  const tenant = options.text('oauth_tenant', "a tenant's id or domain", (value) =>
    /^\w[\w.-]*$/.test(value),
  );
  const givenUrl = options.text('oauth_token_url', 'an https URL, or http on loopback', isSafeUrl);

  if (!clientId) throw new Error('OAuth needs oauth_client_id');
  if (provider === 'google' && tenant) throw new Error('oauth_tenant is for Microsoft');
  if (provider === 'google' && !(refreshToken && clientSecret)) {
    throw new Error('Google needs oauth_refresh_token and oauth_client_secret');
  }
  if (!refreshToken && !clientSecret) {
    throw new Error('OAuth needs oauth_client_secret or oauth_refresh_token');
  }
  const grant = { clientId, clientSecret, refreshToken, scope: read('oauth_scope') };

  if (provider === 'microsoft' || tenant) {
    if (!refreshToken && !tenant && !givenUrl) {
      throw new Error('Microsoft needs oauth_tenant or oauth_refresh_token');
    }
    const usualUrl = `https://login.microsoftonline.com/${tenant ?? 'common'}/oauth2/v2.0/token`;
    const scope = grant.scope ?? (refreshToken ? MICROSOFT_USER_SCOPE : MICROSOFT_APP_SCOPE);
    return { ...grant, scope, tokenUrl: new URL(givenUrl ?? usualUrl) };
  }
  const tokenUrl = givenUrl ?? (provider === 'google' ? GOOGLE_TOKEN_URL : undefined);
  if (!tokenUrl) throw new Error('OAuth needs oauth_token_url, or provider=google or microsoft');
  return { ...grant, tokenUrl: new URL(tokenUrl) };
}

function isSafeUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  const isLocal = isLoopback(hostname.replace(/^\[|\]$/g, ''));
  return protocol === 'https:' || (protocol === 'http:' && isLocal);
}
