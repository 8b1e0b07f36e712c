import { invalid } from '#platform/errors';
import { PRIORITIES, type Priority } from '../priority.js';

export interface SendOptions {
  resendOnUnknown: boolean;
  /** Seconds from when the email is due. */
  expiresIn: number | null;
  /** Asked for, or implied by the request. Undefined leaves it to each email. */
  priority: Priority | undefined;
}

const MAX_EXPIRY_SECONDS = 30 * 24 * 60 * 60;

/** `header` looks up a request's or a message's header by its lower-case name. */
export function readSendOptions(
  header: (name: string) => string | undefined,
  isBatch: boolean,
): SendOptions {
  const onUnknown = header('sendonce-on-unknown')?.trim().toLowerCase() ?? 'hold';
  if (onUnknown !== 'hold' && onUnknown !== 'resend') {
    throw invalid('Sendonce-On-Unknown', 'Sendonce-On-Unknown must be "resend" or "hold"');
  }
  const seconds = header('sendonce-expires-in')?.trim();
  if (
    seconds !== undefined &&
    !(/^[1-9]\d*$/.test(seconds) && Number(seconds) <= MAX_EXPIRY_SECONDS)
  ) {
    throw invalid(
      'Sendonce-Expires-In',
      `Sendonce-Expires-In must be a whole number of seconds from 1 to ${MAX_EXPIRY_SECONDS}`,
    );
  }
  const asked = header('sendonce-priority');
  const implied = seconds ? 'high' : isBatch ? 'bulk' : undefined;
  return {
    resendOnUnknown: onUnknown === 'resend',
    expiresIn: seconds ? Number(seconds) : null,
    priority: asked === undefined ? implied : readPriority('Sendonce-Priority', asked),
  };
}

export function readPriority(field: string, value: string): Priority {
  const priority = PRIORITIES.find((each) => each === value.trim().toLowerCase());
  if (!priority) throw invalid(field, `${field} must be "high", "normal" or "bulk"`);
  return priority;
}
