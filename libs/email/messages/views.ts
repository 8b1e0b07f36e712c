import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Kind, referenceTo, Text, TextOrNull, TimeOrNull, Uuid } from '#platform/api-schema';
import { copiesAt, roundOf } from './copies.js';
import { lastEventOf, type Progress, type RecipientStatus } from './progress.js';
import type { EmailEvent } from './reported/email-report.js';
import type { ListedEmail } from './sql/list-emails.js';

const Addresses = (...example: string[]) => ApiProperty({ type: [String], example });

export class EmailReference extends referenceTo('email') {}

export class EmailRetry extends EmailReference {
  @ApiProperty({ description: 'False if nobody is known not to have it, or the attempt was stale' })
  retried!: boolean;
}

export class EmailResolution extends EmailReference {
  @ApiProperty({ description: 'False if it was not unknown, or the attempt was stale' })
  resolved!: boolean;
}

export class EmailSummary {
  @Uuid() id!: string;
  @Text('<019b7c2e-6f10-7a3c-9d54-1f2e3d4c5b6a@example.com>') message_id!: string;
  @Text('Acme <orders@example.com>') from!: string;
  @Addresses('ann@example.com') to!: string[];
  @Addresses() cc!: string[];
  @Addresses() bcc!: string[];
  @Addresses() reply_to!: string[];
  @Text('Your order has shipped') subject!: string;
  @ApiProperty() created_at!: Date;
  @TimeOrNull() scheduled_at!: Date | null;
  @Text('sent') last_event!: ReturnType<typeof lastEventOf>;
}

class EmailTag {
  @Text('order') name!: string;
  @Text('1234') value!: string;
}

class EmailRecipient {
  @Text('ann@example.com') address!: string;
  @Text('sent') status!: RecipientStatus;
  @TextOrNull("The relay's last reply, or why there is none") reply!: string | null;
  @ApiPropertyOptional({ description: 'The relay that took it, or may have' }) relay?: string;
  @ApiPropertyOptional({ description: "The id by which that relay's log knows it" })
  relay_message_id?: string;
  @ApiPropertyOptional({ type: 'integer', description: 'Given if a resend may have made several' })
  possible_copies?: number;
}

class EmailEventView {
  @Text('delivered') type!: Exclude<EmailEvent['kind'], 'delayed'> | 'delivery_delayed';
  @Text('ann@example.com') recipient!: string;
  @Text('ses') source!: EmailEvent['source'];
  @TextOrNull('What the report said, until retention or an erasure') message!: string | null;
  @ApiProperty({ description: 'False if it is about a copy from before a resend or a retry' })
  is_latest_copy!: boolean;
  @ApiProperty() created_at!: Date;
}

export class EmailView extends EmailSummary {
  @Kind('email') object!: 'email';
  @TextOrNull() html!: string | null;
  @TextOrNull() text!: string | null;
  @ApiProperty({ type: [EmailTag] }) tags!: EmailTag[];
  @TimeOrNull('Set by retention or an erasure') content_removed_at!: Date | null;
  @ApiProperty({ type: 'integer', description: 'Give it to `resolve`' }) attempt!: number;
  @ApiProperty({ type: [EmailRecipient] }) recipients!: EmailRecipient[];
  @ApiProperty({ type: [EmailEventView], description: 'What reports have said, oldest first' })
  events!: EmailEventView[];
}

export class AttachmentSummary {
  @Uuid() id!: string;
  @TextOrNull() filename!: string | null;
  @ApiProperty({ type: 'integer', description: 'In bytes' }) size!: number;
  @Text('application/pdf') content_type!: string;
  @ApiProperty({ enum: ['attachment', 'inline'] }) content_disposition!: 'attachment' | 'inline';
  @TextOrNull() content_id!: string | null;
  @Text('https://mail.example.com/emails/…') download_url!: string;
  @ApiProperty({ description: 'When `download_url` stops working' }) expires_at!: Date;
}

export class AttachmentView extends AttachmentSummary {
  @Kind('attachment') object!: 'attachment';
}

export function eventViewOf(
  envelope: string[],
  progress: Progress | null,
  { kind, place, round, source, detail, createdAt }: EmailEvent & { createdAt: Date },
): EmailEventView {
  const [latest = { round }] = progress ? copiesAt(envelope, progress, place) : [];
  return {
    type: kind === 'delayed' ? 'delivery_delayed' : kind,
    recipient: envelope[place] as string,
    source,
    message: detail,
    is_latest_copy: roundOf(latest) === round,
    created_at: createdAt,
  };
}

export const summaryOf = (
  email: ListedEmail,
  delivery: Parameters<typeof lastEventOf>[0],
): EmailSummary => ({
  id: email.id,
  message_id: email.messageId,
  from: email.from,
  to: email.to,
  cc: email.cc,
  bcc: email.bcc,
  reply_to: email.replyTo,
  subject: email.subject,
  created_at: email.createdAt,
  scheduled_at: email.scheduledAt,
  last_event: lastEventOf(delivery, email.scheduledAt),
});
