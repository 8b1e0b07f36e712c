import type { SMTPServerError } from 'smtp-server';
import { refusalFor } from '../http/errors.js';

export const reply = (responseCode: number, message: string): SMTPServerError =>
  Object.assign(new Error(message), { responseCode });

/** What an HTTP client would retry is a 4xx here, which mail clients retry. The rest is final. */
export function replyFor(error: unknown, sessionId: string): SMTPServerError {
  if (error instanceof Error && 'responseCode' in error) return error as SMTPServerError;
  const { status, code, message } = refusalFor(error, sessionId);
  const isPassing = status === 429 || status >= 500;
  return reply(isPassing ? 451 : status === 403 ? 550 : 554, `${code}: ${message}`);
}
