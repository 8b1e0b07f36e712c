import type { LetterDesign } from '#paper/rendering';
import { messageOf } from '#platform/errors';
import type { Answer, Carrier, Fate, Letter, Parcel, Review } from '../carrier.js';
import { NoReply } from '../http.js';
import { keyOf, letterForm } from './letter-form.js';
import { LobApi, LobRefusal, type LobLetter } from './lob-api.js';

interface Evidence {
  identity: string;
}

const NEEDS_A_PERSON = [
  'payment_method_unverified',
  'billing_address_required',
  'feature_limit_reached',
  'email_required',
  'foreign_return_address',
];
/** Lob documents no code for an empty balance. */
const NO_CREDIT = /\b(credits?|balance|funds)\b/i;

/** The answer for a parcel is the first of these that any of its letters got. */
const MOST_PRESSING: Answer['verdict'][] = ['unclear', 'stopped', 'not_taken', 'taken'];

/** One request per letter, under a key that stays the same until a person asks for a resend. */
export class LobCarrier implements Carrier<Evidence> {
  readonly name = 'lob';
  readonly parcelSize = 10;
  private readonly api: LobApi;

  constructor(url: URL) {
    this.api = new LobApi(url);
  }

  async send(parcel: Parcel<Evidence>): Promise<Answer> {
    const detail = objectionTo(parcel.design);
    if (detail) return { verdict: 'stopped', detail };
    return combined(await this.post(parcel, parcel.letters));
  }

  /**
   * Lob's keys last a day and its search may lag by moments, so each covers the other: look the
   * letter up, and if it is not there send it under the same key. No clock is involved.
   */
  async ask(parcel: Parcel<Evidence>, { identity }: Evidence): Promise<Answer> {
    if (identity !== this.api.identity) {
      return { verdict: 'unknown', detail: 'It was being sent to Lob under another API key' };
    }
    const fates: Fate[] = [];
    const missing: Letter[] = [];
    for (const letter of parcel.letters) {
      const [found] = await this.api.find('sendonce_letter', keyOf(letter));
      if (found) fates.push(fateOf(letter.id, found));
      else missing.push(letter);
    }
    // That this request was not taken says nothing of the one before it.
    const answers = (await this.post(parcel, missing)).map((answer): Answer =>
      answer.verdict === 'not_taken' ? { ...answer, verdict: 'unclear' } : answer,
    );
    return combined([{ verdict: 'taken', fates }, ...answers]);
  }

  async review(batchId: string, taken: Map<string, string>): Promise<Review> {
    const listed = await this.api.find('sendonce_batch', batchId);
    const byReference = new Map(listed.map((letter) => [letter.id, letter]));
    const review: Review = { failures: [], pending: false };
    for (const [reference, id] of taken) {
      const letter = byReference.get(reference);
      if (!letter || letter.status === 'processed') review.pending = true;
      else if (letter.status === 'failed') review.failures.push(fateOf(id, letter));
    }
    return review;
  }

  private async post(parcel: Parcel<Evidence>, letters: Letter[]): Promise<Answer[]> {
    const rendered = await Promise.all(
      letters.map(async (letter) => {
        const { pdf } = await parcel.render([letter], { addresses: 'blank' });
        return pdf ? [{ letter, form: letterForm(parcel, letter, pdf) }] : [];
      }),
    );
    const requests = rendered.flat();
    if (requests.length > 0) await parcel.mark({ identity: this.api.identity });
    return Promise.all(
      requests.map(({ letter, form }) =>
        this.api.create(form, keyOf(letter)).then(
          (created): Answer => ({ verdict: 'taken', fates: [fateOf(letter.id, created)] }),
          (error: unknown) => answerTo(error, letter),
        ),
      ),
    );
  }
}

function objectionTo({ paper, returnAddress }: LetterDesign): string | undefined {
  if (paper !== 'us-letter') return 'Lob prints only on us-letter paper';
  return returnAddress ? undefined : 'Lob needs a template with a returnAddress';
}

function fateOf(id: string, letter: LobLetter): Fate {
  if (letter.status !== 'failed') return { id, status: 'sent', reference: letter.id };
  const reason = letter.failure_reason?.failure_reason ?? 'no reason given';
  return { id, status: 'failed', error: `Lob could not render the letter: ${reason}` };
}

function answerTo(error: unknown, { id }: Letter): Answer {
  const detail = messageOf(error);
  if (error instanceof NoReply && !error.mayHaveArrived) return { verdict: 'not_taken', detail };
  // A conflict may be this very letter, still being created by an earlier request.
  if (!(error instanceof LobRefusal) || error.code === 'conflict') {
    return { verdict: 'unclear', detail };
  }
  if (error.status === 402 || NEEDS_A_PERSON.includes(error.code) || NO_CREDIT.test(detail)) {
    return { verdict: 'stopped', detail };
  }
  if ([413, 422].includes(error.status)) {
    return { verdict: 'taken', fates: [{ id, status: 'failed', error: detail }] };
  }
  return { verdict: [401, 403, 404, 429].includes(error.status) ? 'not_taken' : 'unclear', detail };
}

function combined(answers: Answer[]): Answer {
  const rank = ({ verdict }: Answer) => MOST_PRESSING.indexOf(verdict);
  const [first] = answers.toSorted((a, b) => rank(a) - rank(b));
  return { verdict: 'taken', ...first, fates: answers.flatMap(({ fates }) => fates ?? []) };
}
