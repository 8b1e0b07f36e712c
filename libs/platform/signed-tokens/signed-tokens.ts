import { createHmac, timingSafeEqual } from 'node:crypto';

// Neither format may change: id tokens are printed on paper, and the others outlive an upgrade.

const ID_BYTES = 16;
/** 64 bits cannot be guessed over HTTP, and every further character makes a QR code denser. */
const ID_SIGNATURE_BYTES = 8;
const ID_TOKEN = /^[\w-]{32}$/;

const sign = (secret: string, payload: string | Buffer) =>
  createHmac('sha256', secret).update(payload).digest();

/** Compares the whole text, so a token has one spelling, and in a time that gives nothing away. */
function isSame(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** A time in milliseconds, a dot, and that time's signature. */
export const expiringToken = (secret: string, expiresAt: number) =>
  `${expiresAt}.${sign(secret, String(expiresAt)).toString('base64url')}`;

export function isUnexpiredToken(secret: string, token: string): boolean {
  const expiresAt = Number.parseInt(token);
  return expiresAt > Date.now() && isSame(token, expiringToken(secret, expiresAt));
}

/** A UUID and its signature, in 32 characters. It never expires. */
export function idToken(secret: string, id: string): string {
  const bytes = Buffer.from(id.replaceAll('-', ''), 'hex');
  const signature = sign(secret, bytes).subarray(0, ID_SIGNATURE_BYTES);
  return Buffer.concat([bytes, signature]).toString('base64url');
}

/** The id that a token claims, not yet checked, for finding its secret. Postgres reads it as a UUID. */
export const idIn = (token: string) =>
  ID_TOKEN.test(token) ? Buffer.from(token, 'base64url').toString('hex', 0, ID_BYTES) : undefined;

export function isIdToken(secret: string, token: string): boolean {
  const id = idIn(token);
  return id !== undefined && isSame(token, idToken(secret, id));
}
