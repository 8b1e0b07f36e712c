import { Injectable } from '@nestjs/common';
import { Quotas, RateLimiter, type Caller } from '#accounts';
import { Jobs } from '#handover';
import { Idempotency, type Answer, type KeyPolicy } from '#idempotency';
import { FairShare, runInTurn, type Hold } from '#platform/concurrency';
import { Refusal } from '#platform/errors';
import { laneOf } from '../priority.js';
import { EMAIL_CHANNEL } from '../progress.js';
import { priorityOf, type Draft } from './draft.js';
import { Drafter, hasAttachments } from './drafter.js';
import { EmailStore } from './email-store.js';
import { BATCH_KEYS, EMAIL_KEYS } from './key-policies.js';
import { readSendOptions } from './send-options.js';
import { readSubmitted, type Envelope } from './submitted.js';

export interface SendRequest {
  caller: Caller;
  keyHeader: string | undefined;
  header: (name: string) => string | undefined;
  body: unknown;
}

interface Prepared {
  drafts: Draft[];
  response: object;
}

const single = (draft: Draft) => ({ drafts: [draft], response: { object: 'email', id: draft.id } });

/** A permissive batch with no usable email is answered 200, yet must leave its key unused. */
class NothingToSend extends Refusal {
  constructor(readonly response: object) {
    super(422, 'validation_error', 'No email in the batch is valid');
  }
}

/** The one way in for email, whatever interface it came by. */
@Injectable()
export class Acceptor {
  /** The MIME parser works in steps of its own, and needs many times a message's size. */
  private readonly parsing = new FairShare({ size: 2, guaranteed: 1 });

  constructor(
    private readonly store: EmailStore,
    private readonly drafter: Drafter,
    private readonly idempotency: Idempotency,
    private readonly limiter: RateLimiter,
    private readonly quotas: Quotas,
    private readonly jobs: Jobs,
  ) {}

  /** `hold` gives the request's share of memory, for templates and for attachments that are downloaded. */
  send(request: SendRequest, hold: () => Hold): Promise<Answer> {
    const { caller, body } = request;
    const prepare = async () => single(await this.drafter.email(caller, body, hold));
    // A replay should not download its attachments again.
    return this.accept(EMAIL_KEYS, request, prepare, hasAttachments(body));
  }

  async sendBatch(request: SendRequest, hold: () => Hold): Promise<Answer> {
    const { caller, body, header } = request;
    try {
      return await this.accept(BATCH_KEYS, request, async () => {
        const { drafts, errors } = await this.drafter.batch(
          caller,
          body,
          hold,
          header('x-batch-validation'),
        );
        const response = { data: drafts.map(({ id }) => ({ id })), errors };
        if (drafts.length === 0) throw new NothingToSend(response);
        return { drafts, response };
      });
    } catch (error) {
      if (!(error instanceof NothingToSend)) throw error;
      const response = JSON.stringify(error.response);
      return { resourceIds: [], response, replayed: false, mismatch: false };
    }
  }

  /** A whole message, as SMTP brings it. It shares its keys with `send`. */
  async submit(caller: Caller, envelope: Envelope, message: Buffer): Promise<Answer> {
    const lane = caller.account.id;
    const submitted = await this.parsing.run(lane, () => readSubmitted(lane, envelope, message));
    return this.accept(EMAIL_KEYS, { caller, ...submitted.request }, async () =>
      single(await this.drafter.permitted(caller, await runInTurn(lane, submitted.draft))),
    );
  }

  private async accept(
    policy: KeyPolicy,
    { caller, keyHeader, header, body }: SendRequest,
    prepare: () => Promise<Prepared>,
    isExpensive = false,
  ): Promise<Answer> {
    const account = caller.emailAccount;
    const lookFirst = isExpensive || account.rateLimit !== null;
    const idsByLane = new Map<string, string[]>();
    const answer = await this.idempotency.once(
      policy,
      { account, keyHeader, body, lookFirst },
      async (newKey) => {
        await this.limiter.admit(caller.account);
        const options = readSendOptions(header, policy === BATCH_KEYS);
        const { drafts, response } = await prepare();
        for (const draft of drafts) {
          const lane = laneOf(account.id, priorityOf(draft, options));
          idsByLane.set(lane, [...(idsByLane.get(lane) ?? []), draft.id]);
        }
        const receipt = {
          resourceIds: drafts.map(({ id }) => id),
          response: JSON.stringify(response),
        };
        const won = await this.quotas.charging('emails', account.id, drafts.length, () =>
          this.store.commit({ newKey, options, drafts }, receipt),
        );
        return won ? receipt : undefined;
      },
    );
    if (!answer.replayed) {
      for (const [lane, ids] of idsByLane)
        this.jobs.enqueue(EMAIL_CHANNEL, { accountId: account.id, lane }, ids);
    }
    return answer;
  }
}
