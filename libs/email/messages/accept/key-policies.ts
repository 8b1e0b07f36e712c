import type { KeyPolicy } from '#idempotency';
import { Refusal } from '#platform/errors';

const MAX_KEY_LENGTH = 256;

function readKey(header: string): string | undefined {
  const key = header.trim();
  if (key.length <= MAX_KEY_LENGTH) return key || undefined;
  throw new Refusal(
    400,
    'invalid_idempotency_key',
    `Idempotency-Key must be at most ${MAX_KEY_LENGTH} characters`,
  );
}

const lifeSeconds = 24 * 60 * 60;

export const EMAIL_KEYS: KeyPolicy = { route: 'POST /emails', lifeSeconds, readKey };
export const BATCH_KEYS: KeyPolicy = { route: 'POST /emails/batch', lifeSeconds, readKey };
