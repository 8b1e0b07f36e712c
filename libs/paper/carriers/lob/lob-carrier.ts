import { isPostcard, type Rendered } from '#paper/rendering';
import { messageOf } from '#platform/errors';
import { MB, sumOf } from '#platform/units';
import type { Answer, Carrier, Fate, Letter, Parcel, Review } from '../carrier.js';
import { NoReply } from '../http.js';
import { keyOf, letterForm, postcardForm } from './letter-form.js';
import { LobApi, LobRefusal, type LobLetter, type LobResource } from './lob-api.js';
import { lobLimits, objectionToDesign } from './lob-limits.js';

interface Evidence {
  identity: string;
  /** When the parcel was first marked. Marks of the first release lack it. */
  since?: number;
  /** The letters of which Lob refused every request. Any other may be there. */
  refused?: string[];
}

interface LetterRequest {
  letter: Letter;
  form: FormData;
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

/** Faults of the letter itself, which an earlier request with the same content had too. */
const FAULTS_OF_CONTENT = [
  'address_length_exceeds_limit',
  'file_pages_exceed_max',
  'file_size_exceeds_limit',
  'inconsistent_page_dimensions',
  'invalid_file_dimensions',
  'pdf_encrypted',
  'unembedded_fonts',
];
/** How long to search for a letter that cannot be sent again, before leaving it to a person. */
const SEARCH_MS = 3_600_000;

/** A letter is in memory several times over while it is posted, so only this much of a parcel is made at once. */
const BYTES_AT_ONCE = 4 * MB;

/** The answer for a parcel is the first of these that any of its letters got. */
const MOST_PRESSING: Answer['verdict'][] = [
  'unclear',
  'unknown',
  'canceled',
  'stopped',
  'not_taken',
  'taken',
];

/** One request per letter, under a key that stays the same until a person asks for a resend. */
export class LobCarrier implements Carrier<Evidence> {
  readonly name = 'lob';
  readonly parcelSize = 10;
  private readonly api: LobApi;

  constructor(url: URL) {
    this.api = new LobApi(url);
  }

  async send(parcel: Parcel<Evidence>): Promise<Answer> {
    const detail = objectionToDesign(parcel.design);
    if (detail) return { verdict: 'stopped', detail };
    const evidence = { identity: this.api.identity, since: Date.now() };
    return combined(await this.post(parcel, parcel.letters, evidence, () => false));
  }

  /**
   * Lob's keys last a day and its search may lag by moments, so each covers the other: look the
   * letter up, and if it is not there send it under the same key.
   */
  async ask(parcel: Parcel<Evidence>, earlier: Evidence, isCanceled = false): Promise<Answer> {
    const { identity, since = Date.now(), refused = [] } = earlier;
    if (identity !== this.api.identity) {
      return { verdict: 'unknown', detail: 'It was being sent to Lob under another API key' };
    }
    const fates: Fate[] = [];
    const missing: Letter[] = [];
    for (const letter of parcel.letters) {
      const [found] = await this.api.find(
        parcel.batchId,
        resourceOf(parcel),
        'sendonce_letter',
        keyOf(letter),
      );
      if (found) fates.push(fateOf(letter.id, found));
      else missing.push(letter);
    }
    const mayBeThere = ({ id }: Letter) => !refused.includes(id);
    const wanted = isCanceled ? missing.filter(mayBeThere) : missing;
    const spared = missing.filter((letter) => !wanted.includes(letter)).map(({ id }) => id);
    const answers = await this.post(
      parcel,
      wanted,
      { identity, since, refused: spared },
      mayBeThere,
    );
    if (spared.length > 0) answers.push({ verdict: 'canceled' });
    return combined([{ verdict: 'taken', fates }, ...answers]);
  }

  async review(batchId: string, taken: Map<string, string>): Promise<Review> {
    // A batch has one design, so any of its references shows whether it holds postcards.
    const [first] = taken.keys();
    const resource = first?.startsWith('psc_') ? 'postcards' : 'letters';
    const listed = await this.api.find(batchId, resource, 'sendonce_batch', batchId);
    const byReference = new Map(listed.map((letter) => [letter.id, letter]));
    const review: Review = { failures: [], pending: false };
    for (const [reference, id] of taken) {
      const letter = byReference.get(reference);
      if (!letter || letter.status === 'processed') review.pending = true;
      else if (letter.status === 'failed') review.failures.push(fateOf(id, letter));
    }
    return review;
  }

  private async post(
    parcel: Parcel<Evidence>,
    letters: Letter[],
    evidence: Evidence & { since: number },
    mayBeThere: (letter: Letter) => boolean,
  ): Promise<Answer[]> {
    const answers: Answer[] = [];
    const refused: string[] = [];
    const noteRefusal = (letter: Letter, answer: Answer) => {
      if (mayBeThere(letter)) return answers.push(inDoubt(answer, evidence.since));
      if (answer.verdict !== 'unclear') refused.push(letter.id);
      return answers.push(answer);
    };

    const create = async ({ letter, form }: LetterRequest) => {
      try {
        const created = await this.api.create(
          parcel.batchId,
          resourceOf(parcel),
          form,
          keyOf(letter),
        );
        answers.push({ verdict: 'taken', fates: [fateOf(letter.id, created)] });
      } catch (error) {
        const isFinal = error instanceof LobRefusal && FAULTS_OF_CONTENT.includes(error.code);
        if (isFinal) answers.push(failed(letter, error.message));
        else noteRefusal(letter, answerTo(error, letter));
      }
    };
    const ready: LetterRequest[] = [];
    let posted = 0;
    const postReady = async () => {
      if (posted === 0) await parcel.mark(evidence);
      posted += ready.length;
      await Promise.all(ready.splice(0).map(create));
    };

    const prepare = preparerOf(parcel);
    for (const letter of letters) {
      const { form, faults, pageCount } = await prepare(letter);
      const objection = lobLimits(parcel.design, letter, pageCount);
      if (!form) noteRefusal(letter, failed(letter, faults[0]?.reason ?? 'It cannot print'));
      else if (objection) answers.push(failed(letter, objection));
      else ready.push({ letter, form });
      if (bytesOf(ready) >= BYTES_AT_ONCE) await postReady();
    }
    if (ready.length > 0) await postReady();
    // If the parcel is asked about, these must not be taken for letters that may have gone.
    if (posted > 0 && refused.length > 0)
      await parcel.mark({ ...evidence, refused: [...(evidence.refused ?? []), ...refused] });
    return answers;
  }
}

const resourceOf = ({ design }: Parcel): LobResource =>
  isPostcard(design.paper) ? 'postcards' : 'letters';

const bytesOf = (requests: LetterRequest[]) =>
  sumOf(
    requests.flatMap(({ form }) => [...form.values()]),
    (value) => (value instanceof Blob ? value.size : 0),
  );

/** Renders a letter into its request. `form` is null if it cannot print. */
function preparerOf(parcel: Parcel) {
  let front: Promise<Rendered> | undefined;
  return async (letter: Letter): Promise<Rendered & { form: FormData | null }> => {
    if (!isPostcard(parcel.design.paper)) {
      const whole = await parcel.render([letter], { addresses: 'blank' });
      return { ...whole, form: whole.pdf && letterForm(parcel, letter, whole.pdf) };
    }
    const back = await parcel.render([letter], { addresses: 'blank', side: 'back' });
    if (!back.pdf) return { ...back, form: null };
    // Every card has the same front, which takes far longer to render than a back.
    const shared = await (front ??= parcel.render([letter], { addresses: 'blank', side: 'front' }));
    return { ...shared, form: shared.pdf && postcardForm(parcel, letter, shared.pdf, back.pdf) };
  };
}

const failed = ({ id }: Letter, error: string): Answer => ({
  verdict: 'taken',
  detail: error,
  fates: [{ id, status: 'failed', error }],
});

/**
 * That a repeat was refused says nothing of the request before it, so the mark must stay. Credit or a
 * rate limit comes back in time. A letter that cannot be sent again may only turn up in the search.
 */
function inDoubt({ detail, fates }: Answer, since: number): Answer {
  if (!fates || Date.now() - since < SEARCH_MS) return { verdict: 'unclear', detail };
  return { verdict: 'unknown', detail: `Its first request had no clear answer. ${detail ?? ''}` };
}

function fateOf(id: string, letter: LobLetter): Fate {
  const trackingNumber = letter.tracking_number ?? undefined;
  if (letter.status !== 'failed')
    return { id, status: 'sent', reference: letter.id, trackingNumber };
  const reason = letter.failure_reason?.failure_reason ?? 'no reason given';
  return { id, status: 'failed', error: `Lob could not render the letter: ${reason}` };
}

/** A refusal may quote the address, and one letter to a credit union must not stop all the others. */
function isOutOfCredit(message: string, { recipient }: Letter): boolean {
  const { name, company, addressLine1, addressLine2, city } = recipient;
  const ownWords = [name, company, addressLine1, addressLine2, city].reduce<string>(
    (rest, part) => (part && NO_CREDIT.test(part) ? rest.replaceAll(part.toLowerCase(), '') : rest),
    message.toLowerCase(),
  );
  return NO_CREDIT.test(ownWords);
}

function answerTo(error: unknown, letter: Letter): Answer {
  const detail = messageOf(error);
  if (error instanceof NoReply && !error.mayHaveArrived) return { verdict: 'not_taken', detail };
  // A conflict may be this very letter, still being created by an earlier request.
  if (!(error instanceof LobRefusal) || error.code === 'conflict') {
    return { verdict: 'unclear', detail };
  }
  if (
    error.status === 402 ||
    NEEDS_A_PERSON.includes(error.code) ||
    isOutOfCredit(detail, letter)
  ) {
    return { verdict: 'stopped', detail };
  }
  if ([400, 413, 422].includes(error.status)) return failed(letter, detail);
  return { verdict: [401, 403, 404, 429].includes(error.status) ? 'not_taken' : 'unclear', detail };
}

function combined(answers: Answer[]): Answer {
  const rank = ({ verdict }: Answer) => MOST_PRESSING.indexOf(verdict);
  const [first] = answers.toSorted((a, b) => rank(a) - rank(b));
  const fates = answers.flatMap((answer) => answer.fates ?? []);
  return first && first.verdict !== 'taken' ? { ...first, fates } : { verdict: 'taken', fates };
}
