import { formatMailbox } from '#email/mime';
import { fill, type PublishedTemplate } from '#email/templates';
import { invalid } from '#platform/errors';
import { validated } from '#platform/validation';
import { draftFrom, type Draft } from './draft.js';
import { isGiven } from './fields.js';
import { TemplateUseDto } from './send-email.dto.js';

export type TemplateFinder = (handle: string) => Promise<PublishedTemplate>;

/** The email as if its template had been written out. The request's own fields win. */
export async function templated(
  email: Record<string, unknown>,
  path: string,
  find: TemplateFinder,
): Promise<Draft> {
  const field = path ? `${path}.template` : 'template';
  if (isGiven(email.html) || isGiven(email.text)) {
    throw invalid(field, `${field} cannot be sent together with html or text`);
  }
  const { id, variables } = validated(TemplateUseDto, email.template, field);
  const { id: templateId, content } = await find(id);
  const used = isGiven(email.subject) ? { ...content, subject: null } : content;
  const { subject, html, text } = fill(used, variables ?? {}, `${field}.variables`);
  const written = {
    ...email,
    from: isGiven(email.from) ? email.from : content.from && formatMailbox(content.from),
    reply_to: isGiven(email.reply_to) ? email.reply_to : content.replyTo.map(formatMailbox),
    subject: subject ?? email.subject,
    html,
    text,
  };
  return { ...draftFrom(written, path), templateId };
}
