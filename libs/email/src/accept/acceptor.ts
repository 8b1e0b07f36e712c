import { Injectable } from '@nestjs/common';
import { Quotas, RateLimiter, type Caller } from '#accounts';
import { invalid } from '#common';
import { Database } from '#database';
import { GroupCommit, Idempotency, Jobs, type Answer, type KeyPolicy } from '#idempotency';
import { draftFrom, type Draft } from './draft.js';
import { BATCH_KEYS, EMAIL_KEYS } from './key-policies.js';
import { readSendOptions } from './send-options.js';
import { INSERT_EMAILS, type EmailRequest } from './sql/insert-emails.js';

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

const MAX_BATCH = 100;

/** The one way in for email, whatever interface it came by. */
@Injectable()
export class Acceptor {
  private readonly commits: GroupCommit<EmailRequest>;

  constructor(
    db: Database,
    private readonly idempotency: Idempotency,
    private readonly limiter: RateLimiter,
    private readonly quotas: Quotas,
    private readonly jobs: Jobs,
  ) {
    this.commits = new GroupCommit(db, INSERT_EMAILS);
  }

  send(request: SendRequest): Promise<Answer> {
    return this.accept(EMAIL_KEYS, request, () => {
      const draft = draftFrom(request.body);
      return { drafts: [draft], response: { object: 'email', id: draft.id } };
    });
  }

  sendBatch(request: SendRequest): Promise<Answer> {
    return this.accept(BATCH_KEYS, request, () => {
      const { body } = request;
      if (body instanceof Error) throw body;
      if (!Array.isArray(body) || body.length === 0 || body.length > MAX_BATCH) {
        throw invalid('body', `The request body must be an array of 1 to ${MAX_BATCH} emails`);
      }
      const drafts = body.map((email, index) => draftFrom(email, `emails[${index}]`));
      return { drafts, response: { data: drafts.map(({ id }) => ({ id })) } };
    });
  }

  private async accept(
    policy: KeyPolicy,
    { caller: { account }, keyHeader, header, body }: SendRequest,
    prepare: () => Prepared | Promise<Prepared>,
  ): Promise<Answer> {
    const lookFirst = account.rateLimit !== null;
    const answer = await this.idempotency.once(
      policy,
      { account, keyHeader, body, lookFirst },
      async (bid) => {
        await this.limiter.admit(account);
        const options = readSendOptions(header);
        const { drafts, response } = await prepare();
        const receipt = {
          resourceIds: drafts.map(({ id }) => id),
          response: JSON.stringify(response),
        };
        const won = await this.quotas.charging(account.id, drafts.length, () =>
          this.commits.commit(bid, receipt, { bid, options, drafts }),
        );
        return won ? receipt : undefined;
      },
    );
    if (!answer.replayed) this.jobs.enqueue('email', account.id, answer.resourceIds);
    return answer;
  }
}
