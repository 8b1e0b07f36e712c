import {
  blameOf,
  isPermanent,
  wordingOf,
  type Attempt,
  type Blame,
  type Refusals,
  type Step,
} from '#email/relays';
import { resultFor, type RecipientResult, type Results } from '../progress.js';

const MAX_REPLY_LENGTH = 1000;
/** Limits on recipients that relays are known to have, and that not all of them explain. */
const USUAL_LIMITS = [50, 10];

/** A refusal that may be no fault of this email. One transaction alone cannot tell. */
export interface Doubt {
  blame: Blame;
  /** Unset when the connection broke or stalled. */
  step?: Step;
  reply: string;
  /** What these recipients get if it does prove to be the email's fault. */
  results: Results;
}

/** What one transaction shows. A recipient that it names nowhere is still to be offered. */
export interface Reading {
  results: Results;
  doubt?: Doubt;
  /** The relay refused the transaction for its size, and may take this many. */
  maxRecipients?: number;
}

export const shortened = (reply: string) => reply.slice(0, MAX_REPLY_LENGTH).toWellFormed();

const refusedAs = (status: 'bounced' | 'failed', reply: string): RecipientResult => ({
  status: isPermanent(reply) ? status : 'deferred',
  reply: shortened(reply),
});

/** Reads the replies to RCPT. `to` is in the order offered. */
export function readRefusals(to: string[], refused: Refusals): Reading {
  const reading: Reading = { results: {} };
  if (Object.keys(refused).length === 0) return reading;
  const wordings = to.map((address) => refused[address] && wordingOf(refused[address]));
  const taken = wordings.filter((wording) => wording === undefined).length;
  // A refusal of all mail does not stop halfway, so once any were taken only the last run can be one.
  const lastRun =
    taken > 0
      ? wordings.findLastIndex((wording) => !wording || wording !== wordings.at(-1)) + 1
      : 0;
  // Whatever the words, a relay that takes some and then refuses all the rest alike may be full.
  const mayBeFull = taken > 0 && (to.length - lastRun > 1 || taken >= 10);

  for (const [index, address] of to.entries()) {
    const reply = refused[address];
    if (reply === undefined) continue;
    const blame = blameOf(reply, 'rcpt');
    const result = refusedAs('bounced', reply);
    if (blame === 'recipient' || blame === 'message') reading.results[address] = result;
    else if (index < lastRun) {
      const isWordedAsFinal = blame === 'unclear' || blame === 'content';
      reading.results[address] = isWordedAsFinal ? result : { ...result, status: 'deferred' };
    } else if (blame === 'recipient_count' && taken === 0 && to.length > 1) {
      reading.maxRecipients = smallerThan(to.length);
    } else if (!mayBeFull && !(blame === 'recipient_count' && taken > 0)) {
      reading.doubt = withDoubt(reading.doubt, {
        blame,
        step: 'rcpt',
        reply,
        results: { [address]: result },
      });
    }
  }
  return reading;
}

export function readAttempt(
  to: string[],
  relay: string,
  attempt: Attempt,
  round?: number,
): Reading {
  const reading = readRefusals(to, attempt.refused);
  const rest = to.filter((address) => !(address in attempt.refused));
  const reply = shortened(attempt.reply);
  const doubt = (blame: Blame, results: Results, step?: Step) => ({
    ...reading,
    doubt: withDoubt({ blame, step, reply, results }, reading.doubt),
  });
  if (rest.length === 0) return reading;

  switch (attempt.ending) {
    case 'accepted':
      for (const address of rest) {
        reading.results[address] = {
          status: 'sent',
          reply,
          relay,
          relayMessageId: attempt.relayMessageId,
          round,
        };
      }
      return reading;
    case 'refused': {
      const blame = blameOf(reply, attempt.step);
      const results = resultFor(rest, refusedAs('failed', reply).status, reply);
      const isUnexplained = blame === 'unclear' && attempt.step === 'data' && isPermanent(reply);
      if (
        blame === 'recipient_count'
          ? rest.length > 1
          : isUnexplained && USUAL_LIMITS.some((limit) => limit < rest.length)
      ) {
        return { results: reading.results, maxRecipients: smallerThan(rest.length) };
      }
      if (blame !== 'message') return doubt(blame, results, attempt.step);
      return { ...reading, results: { ...reading.results, ...results } };
    }
    case 'unsupported':
      return { results: resultFor(rest, 'failed', reply) };
    case 'interrupted':
      return doubt('unclear', resultFor(rest, 'deferred', reply));
    case 'stalled':
      return doubt('relay', resultFor(rest, 'deferred', reply));
    case 'silent':
    case 'unreachable':
    case 'withheld':
      return { results: reading.results };
  }
}

const smallerThan = (count: number) =>
  USUAL_LIMITS.find((limit) => limit < count) ?? Math.ceil(count / 2);

/** One transaction is judged once: by its first doubt, unless only the other has known words. */
function withDoubt(first: Doubt | undefined, second: Doubt | undefined): Doubt | undefined {
  if (!first || !second) return first ?? second;
  const { blame, step, reply } =
    first.blame === 'unclear' && second.blame !== 'unclear' ? second : first;
  return { blame, step, reply, results: { ...first.results, ...second.results } };
}
