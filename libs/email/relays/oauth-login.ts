import type { SMTPConnectionCustomAuthContext } from 'nodemailer/lib/smtp-connection';
import type { OAuthGrant } from './oauth-grant.js';
import { OAuthTokens } from './oauth-tokens.js';

/** Given the name XOAUTH2 and none of its own token classes, nodemailer would try a password. */
export const OAUTH_METHOD = 'RENEWING-XOAUTH2';

/**
 * nodemailer's handler for XOAUTH2. Its built-in one renews a token only after Google's 334
 * challenge, so a token that Microsoft rejects with a plain 535 would be used until it expired.
 */
export function xoauth2Handler(user: string, grant: OAuthGrant) {
  const tokens = new OAuthTokens(grant);

  return async (smtp: SMTPConnectionCustomAuthContext): Promise<void> => {
    if (!smtp.authMethods.includes('XOAUTH2')) throw new Error('The relay does not offer XOAUTH2');

    const tryToken = async () => {
      const { token, isNew } = await tokens.get();
      const proof = Buffer.from(`user=${user}\x01auth=Bearer ${token}\x01\x01`).toString('base64');
      let { status } = await smtp.sendCommand(`AUTH XOAUTH2 ${proof}`);
      // The challenge only describes the failure. An empty line asks for the final reply.
      if (status === 334) ({ status } = await smtp.sendCommand(''));
      if (status >= 500) tokens.discard(token);
      return { isAccepted: status === 235, wasStale: status >= 500 && !isNew };
    };

    const first = await tryToken();
    const { isAccepted } = first.wasStale ? await tryToken() : first;
    // nodemailer adds the relay's reply.
    if (!isAccepted) throw new Error('The relay refused the OAuth login');
  };
}
