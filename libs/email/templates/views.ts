import { ApiProperty } from '@nestjs/swagger';
import { formatMailbox } from '#email/mime';
import { Kind, referenceTo, Text, TextOrNull, TimeOrNull, Uuid } from '#platform/api-schema';
import type { EmailTemplate } from './email-template.entity.js';

export class EmailTemplateReference extends referenceTo('template') {}

export class DeletedEmailTemplate extends EmailTemplateReference {
  @ApiProperty() deleted!: boolean;
}

export class EmailTemplateSummary {
  @Uuid() id!: string;
  @Text('Order shipped') name!: string;
  @TextOrNull('Works wherever the id does') alias!: string | null;
  @ApiProperty({ enum: ['draft', 'published'] }) status!: 'draft' | 'published';
  @TimeOrNull() published_at!: Date | null;
  @ApiProperty() created_at!: Date;
  @ApiProperty() updated_at!: Date;
}

class VariableView {
  @Text('PRODUCT') key!: string;
  @ApiProperty({ enum: ['string', 'number'] }) type!: 'string' | 'number';
  @ApiProperty({ oneOf: [{ type: 'string', nullable: true }, { type: 'number' }] })
  fallback_value!: string | number | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ format: 'date-time' }) updated_at!: string;
}

export class EmailTemplateView extends EmailTemplateSummary {
  @Kind('template') object!: 'template';
  @Uuid() current_version_id!: string;
  @ApiProperty() has_unpublished_versions!: boolean;
  @TextOrNull() from!: string | null;
  @ApiProperty({ type: [String], nullable: true }) reply_to!: string[] | null;
  @TextOrNull() subject!: string | null;
  @Text('<p>Your {{{PRODUCT}}} has shipped.</p>') html!: string;
  @TextOrNull() text!: string | null;
  @ApiProperty({ type: [VariableView] }) variables!: VariableView[];
}

export const summaryOf = (template: EmailTemplate): EmailTemplateSummary => ({
  id: template.id,
  name: template.name,
  alias: template.alias,
  status: template.publishedAt ? 'published' : 'draft',
  published_at: template.publishedAt,
  created_at: template.createdAt,
  updated_at: template.updatedAt,
});

export function viewOf(template: EmailTemplate): EmailTemplateView {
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
