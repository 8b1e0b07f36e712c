import { createHmac, randomBytes } from 'node:crypto';

const PREFIX = 'whsec_';

export const newSigningSecret = () => PREFIX + randomBytes(32).toString('base64');

export const isSigningSecret = (value: unknown): value is string =>
  typeof value === 'string' && /^whsec_[A-Za-z\d+/]{16,200}={0,2}$/.test(value);

/** The Standard Webhooks headers, and the same under the `svix-` names that Resend uses. */
export function signatureHeaders(id: string, sentAt: Date, body: Buffer, secrets: string[]) {
  const timestamp = String(Math.floor(sentAt.getTime() / 1000));
  const signWith = (secret: string) =>
    createHmac('sha256', Buffer.from(secret.slice(PREFIX.length), 'base64'))
      .update(`${id}.${timestamp}.`)
      .update(body)
      .digest('base64');
  const signature = secrets.map((secret) => `v1,${signWith(secret)}`).join(' ');
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signature,
    'svix-id': id,
    'svix-timestamp': timestamp,
    'svix-signature': signature,
  };
}
