import { unescape } from 'node:querystring';
import type { SMTPConnectionOptions } from 'nodemailer/lib/smtp-connection';
import { isLoopback } from '#platform/config';

export interface SmtpAddress {
  options: SMTPConnectionOptions & { host: string; port: number };
  login?: { user: string; pass: string };
}

export function readSmtpUrl(text: string): SmtpAddress {
  const url = new URL(text);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const secure = url.protocol === 'smtps:';
  const login = url.username
    ? { user: unescape(url.username), pass: unescape(url.password) }
    : undefined;
  const requireTLS = login !== undefined && !isLoopback(host);
  return {
    login,
    options: {
      host,
      port: Number(url.port) || (secure ? 465 : login ? 587 : 25),
      secure,
      requireTLS,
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
