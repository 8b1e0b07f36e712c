import { requestOperatorUrl } from '#platform/http-client';
import { isRecord } from '#platform/validation';
import type { OAuthGrant } from './oauth-grant.js';

const TIMEOUT_MS = 10_000;
const RENEW_EARLY_SECONDS = 300;
const ASSUMED_LIFE_SECONDS = 3600;
const MAX_REASON_LENGTH = 300;

/** One relay's access token. All its connections share the token, and any request for a new one. */
export class OAuthTokens {
  private current?: { token: string; renewAt: number };
  private pending?: Promise<string>;
  private refreshToken?: string;

  constructor(private readonly grant: OAuthGrant) {
    this.refreshToken = grant.refreshToken;
  }

  async get(): Promise<{ token: string; isNew: boolean }> {
    if (this.current && Date.now() < this.current.renewAt) {
      return { token: this.current.token, isNew: false };
    }
    this.pending ??= this.request().finally(() => (this.pending = undefined));
    return { token: await this.pending, isNew: true };
  }

  /** Does nothing if another connection has already had this token replaced. */
  discard(token: string): void {
    if (this.current?.token === token) this.current = undefined;
  }

  private async request(): Promise<string> {
    const { tokenUrl, clientId, clientSecret, scope } = this.grant;
    const askedAt = Date.now();
    const { status, body } = await requestOperatorUrl(tokenUrl, {
      method: 'POST',
      headers: { accept: 'application/json' },
      body: new URLSearchParams({
        grant_type: this.refreshToken ? 'refresh_token' : 'client_credentials',
        client_id: clientId,
        ...(clientSecret && { client_secret: clientSecret }),
        ...(this.refreshToken && { refresh_token: this.refreshToken }),
        ...(scope && { scope }),
      }),
      timeoutMs: TIMEOUT_MS,
    });
    const answer = fieldsOf(body);
    const { access_token: token, refresh_token: rotated, expires_in: expiresIn } = answer;
    if (status !== 200 || typeof token !== 'string' || !token) {
      const reason = this.reasonIn(answer);
      throw new Error(`${tokenUrl.host} gave no OAuth token (HTTP ${status})${reason}`);
    }
    if (this.refreshToken && typeof rotated === 'string' && rotated) this.refreshToken = rotated;
    const life = Number(expiresIn) || ASSUMED_LIFE_SECONDS;
    const usableSeconds = life - Math.min(RENEW_EARLY_SECONDS, life / 2);
    this.current = { token, renewAt: askedAt + usableSeconds * 1000 };
    return token;
  }

  /** The endpoint's own words, less any secret that it quoted back: they go to logs and the console. */
  private reasonIn({ error, error_description: description }: Record<string, unknown>): string {
    const said = [error, description].filter((part) => typeof part === 'string').join(': ');
    const reason = [this.grant.clientSecret, this.refreshToken]
      .flatMap((secret) => (secret ? [secret, formEncoded(secret)] : []))
      .reduce((text, secret) => text.replaceAll(secret, '[secret]'), said);
    return reason && `: ${reason.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, MAX_REASON_LENGTH)}`;
  }
}

const formEncoded = (value: string) => new URLSearchParams({ '': value }).toString().slice(1);

/** A proxy's error page has no fields, and its status says enough. */
function fieldsOf(body: Buffer): Record<string, unknown> {
  try {
    const json: unknown = JSON.parse(body.toString());
    return isRecord(json) ? json : {};
  } catch {
    return {};
  }
}
