import { Injectable } from '@nestjs/common';
import type { Caller } from '#accounts';
import { Senders } from '#email/domains';
import { EmailTemplates, type PublishedTemplate } from '#email/templates';
import type { Hold } from '#platform/concurrency';
import { invalid, Refusal } from '#platform/errors';
import { isRecord } from '#platform/validation';
import { AttachmentReader } from './attachments.js';
import { draftFrom, type Draft } from './draft.js';
import { isGiven, readArray } from './fields.js';
import { MAX_ATTACHMENTS, MAX_JSON_BYTES } from './limits.js';
import { bytesOf } from './sql/insert-emails.js';
import { templated, type TemplateFinder } from './templated.js';

const MAX_BATCH = 100;

const hasTemplate = (email: unknown): email is Record<string, unknown> =>
  isRecord(email) && isGiven(email.template);

export const hasAttachments = (email: unknown): email is { attachments: unknown } =>
  isRecord(email) &&
  (Array.isArray(email.attachments) ? email.attachments.length > 0 : isGiven(email.attachments));

/** Turns requests into drafts. It waits only for the features that a request uses. */
@Injectable()
export class Drafter {
  constructor(
    private readonly senders: Senders,
    private readonly templates: EmailTemplates,
    private readonly attachments: AttachmentReader,
  ) {}

  async email(caller: Caller, body: unknown, hold: () => Hold): Promise<Draft> {
    const draft = await this.permitted(
      caller,
      hasTemplate(body) ? await templated(body, '', this.finderFor(caller)) : draftFrom(body),
    );
    if (hasAttachments(body)) {
      const inputs = readArray('attachments', body.attachments, MAX_ATTACHMENTS);
      draft.attachments = await this.attachments.read(inputs, hold);
    }
    return draft;
  }

  /** `errors` is there only in permissive mode; otherwise the first fault refuses the batch. */
  async batch(caller: Caller, body: unknown, mode = 'strict') {
    if (body instanceof Refusal) throw body;
    if (mode !== 'strict' && mode !== 'permissive') {
      throw invalid('x-batch-validation', 'x-batch-validation must be "strict" or "permissive"');
    }
    if (!Array.isArray(body) || body.length === 0 || body.length > MAX_BATCH) {
      throw invalid('body', `The request body must be an array of 1 to ${MAX_BATCH} emails`);
    }
    const find = this.finderFor(caller);
    const drafts: Draft[] = [];
    const errors: { index: number; message: string }[] = [];
    let bytes = 0;
    for (const [index, email] of (body as unknown[]).entries()) {
      const path = `emails[${index}]`;
      try {
        if (hasAttachments(email)) {
          throw invalid(`${path}.attachments`, `${path}.attachments are not supported in a batch`);
        }
        const draft = await this.permitted(
          caller,
          hasTemplate(email) ? await templated(email, path, find) : draftFrom(email, path),
        );
        drafts.push(draft);
        bytes += bytesOf(draft);
      } catch (error) {
        if (!(error instanceof Refusal) || error.status >= 500) throw error;
        if (mode === 'strict') throw naming(path, error);
        errors.push({ index, message: error.message });
      }
      if (bytes > MAX_JSON_BYTES) throw invalid('body', 'A batch must not be larger than 20 MB');
    }
    return { drafts, errors: mode === 'strict' ? undefined : errors };
  }

  async permitted({ account, domainId }: Caller, draft: Draft): Promise<Draft> {
    await this.senders.assertMaySend({ accountId: account.id, domainId }, draft.envelopeFrom);
    return draft;
  }

  /** Reads each template once, so that all of a batch is made from one version. */
  private finderFor({ account }: Caller): TemplateFinder {
    const found = new Map<string, Promise<PublishedTemplate>>();
    return (handle) => {
      const content = found.get(handle) ?? this.templates.published(account.id, handle);
      found.set(handle, content);
      return content;
    };
  }
}

function naming(path: string, refusal: Refusal): Refusal {
  const { status, code, message, extras } = refusal;
  return message.includes(path)
    ? refusal
    : new Refusal(status, code, `${path}: ${message}`, extras);
}
