import { formatMailbox } from '#email/mime';
import type { EmailTemplate } from './email-template.entity.js';

export const summaryOf = (template: EmailTemplate) => ({
  id: template.id,
  name: template.name,
  alias: template.alias,
  status: template.publishedAt ? 'published' : 'draft',
  published_at: template.publishedAt,
  created_at: template.createdAt,
  updated_at: template.updatedAt,
});

export function viewOf(template: EmailTemplate) {
  const { from, replyTo, subject, html, text, variables } = template.draft;
  return {
    object: 'template',
    ...summaryOf(template),
    current_version_id: template.draftVersionId,
    has_unpublished_versions: template.draftVersionId !== template.publishedVersionId,
    from: from && formatMailbox(from),
    reply_to: replyTo.length ? replyTo.map(formatMailbox) : null,
    subject,
    html,
    text,
    variables: variables.map(({ key, type, fallback, createdAt, updatedAt }) => ({
      key,
      type,
      fallback_value: fallback,
      created_at: createdAt,
      updated_at: updatedAt,
    })),
  };
}
