import { invalid } from '#platform/errors';

export interface SendOptions {
  resendOnUnknown: boolean;
  /** Seconds from when the email is due. */
  expiresIn: number | null;
}

const MAX_EXPIRY_SECONDS = 30 * 24 * 60 * 60;

/** `header` looks up a request's or a message's header by its lower-case name. */
export function readSendOptions(header: (name: string) => string | undefined): SendOptions {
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
  return { resendOnUnknown: onUnknown === 'resend', expiresIn: seconds ? Number(seconds) : null };
}
