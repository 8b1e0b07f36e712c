import { fill, MAX_PLACEHOLDERS, type PublishedTemplate, type Spend } from '#email/templates';
import { runInTurn, type Hold } from '#platform/concurrency';
import { invalid, Refusal } from '#platform/errors';
import { BYTES_PER_CHARACTER } from '#platform/units';
import { validated } from '#platform/validation';
import { draftFrom, type Draft } from './draft.js';
import { isGiven } from './fields.js';
import { MAX_BATCH, MAX_JSON_BYTES } from './limits.js';
import { TemplateUseDto } from './send-email.dto.js';

/** Only a template that was stored before there was a limit on each can reach this. */
const MAX_REQUEST_PLACEHOLDERS = MAX_BATCH * MAX_PLACEHOLDERS;

/** Refuses a whole batch, even a permissive one. */
export class BatchTooLarge extends Refusal {
  constructor(message = 'A batch must not be larger than 20 MB') {
    super(422, 'validation_error', message, { field: 'body' });
  }
}

/**
 * Writes out one request's templated emails. What they expand to counts, before it is made, against
 * the limit and the memory that a body of that size would. Work on an email that is then refused
 * counts too, or a permissive batch could repeat it a hundred times.
 */
export class TemplatedEmails {
  private readonly found = new Map<string, Promise<PublishedTemplate>>();
  private templatesSize = 0;
  private characters = 0;
  private placeholders = 0;

  constructor(
    private readonly findPublished: (idOrAlias: string) => Promise<PublishedTemplate>,
    private readonly hold: () => Hold,
  ) {}

  /** The email as if its template had been written out. The request's own fields win. */
  async draft(email: Record<string, unknown>, path: string): Promise<Draft> {
    const field = path ? `${path}.template` : 'template';
    if (isGiven(email.html) || isGiven(email.text)) {
      throw invalid(field, `${field} cannot be sent together with html or text`);
    }
    const { id, variables } = validated(TemplateUseDto, email.template, field);
    const template = await this.find(id);
    const used = isGiven(email.subject) ? { ...template, subject: null } : template;
    const spend = this.spending(template.accountId);
    const { subject, html, text } = await fill(used, variables ?? {}, spend, `${field}.variables`);
    const written = {
      ...email,
      from: isGiven(email.from) ? email.from : template.from,
      reply_to: isGiven(email.reply_to) ? email.reply_to : template.replyTo,
      subject: subject ?? email.subject,
      html,
      text,
    };
    const draft = draftFrom(written, path);
    // A variable's value is text, even where it resembles an encoded word.
    return { ...draft, subject: subject ?? draft.subject, templateId: template.id };
  }

  private spending(lane: string): Spend {
    return async ({ placeholders = 0, characters = 0 }, step) => {
      this.placeholders += placeholders;
      if (this.placeholders > MAX_REQUEST_PLACEHOLDERS) {
        throw new BatchTooLarge('A batch must not fill more than 1,000,000 placeholders');
      }
      this.characters += characters;
      if (this.characters > MAX_JSON_BYTES) {
        throw new BatchTooLarge(
          'A batch must not be larger than 20 MB with its templates filled in',
        );
      }
      await this.hold().grow(BYTES_PER_CHARACTER * characters);
      // Requests that waited for the same template or for memory all go on at the same moment.
      return runInTurn(lane, step);
    };
  }

  /** Reads each template once, so that all of a batch is made from one version. */
  private find(idOrAlias: string): Promise<PublishedTemplate> {
    const template = this.found.get(idOrAlias) ?? this.read(idOrAlias);
    this.found.set(idOrAlias, template);
    return template;
  }

  private async read(idOrAlias: string): Promise<PublishedTemplate> {
    const template = await this.findPublished(idOrAlias);
    this.templatesSize += template.size;
    if (this.found.size > 1 && this.templatesSize > MAX_JSON_BYTES) {
      throw new BatchTooLarge("A batch's templates must not be larger than 20 MB together");
    }
    await this.hold().grow(template.size);
    return template;
  }
}
