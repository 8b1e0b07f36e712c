import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Kind, referenceTo, Text, TimeOrNull, Uuid } from '#platform/api-schema';
import type { WebhookAttempt } from './webhook-attempt.entity.js';
import type { Webhook } from './webhook.entity.js';

const Secret = () => Text('whsec_…');
const Warning = () => ApiPropertyOptional({ description: 'Names events that are never sent' });

class WebhookReference extends referenceTo('webhook') {}

export class DeletedWebhook extends WebhookReference {
  @ApiProperty() deleted!: boolean;
}

export class UpdatedWebhook extends WebhookReference {
  @Warning() warning?: string;
}

export class WebhookSecret extends WebhookReference {
  @Secret() signing_secret!: string;
}

export class CreatedWebhook extends WebhookSecret {
  @Warning() warning?: string;
}

export class WebhookSummary {
  @Uuid() id!: string;
  @Text('https://example.com/hooks/mail') endpoint!: string;
  @ApiProperty({ type: [String], example: ['email.bounced'] }) events!: string[];
  @ApiProperty({ enum: ['enabled', 'disabled'] }) status!: Webhook['status'];
  @ApiProperty() created_at!: Date;
}

export class WebhookView extends WebhookSummary {
  @Kind('webhook') object!: 'webhook';
  @Secret() signing_secret!: string;
}

const EVENT_STATUSES = ['pending', 'attempting', 'success', 'failed'] as const;

export class WebhookEventReference extends referenceTo('webhook_event') {}

export class WebhookEventSummary {
  @Uuid() id!: string;
  @Text('email.sent') type!: string;
  @ApiProperty() created_at!: Date;
  @ApiProperty({ enum: EVENT_STATUSES }) status!: (typeof EVENT_STATUSES)[number];
}

export class WebhookEventView extends WebhookEventSummary {
  @Kind('webhook_event') object!: 'webhook_event';
  @TimeOrNull() next_attempt_at!: Date | null;
  @ApiProperty({
    type: Object,
    description: 'The body that is sent: `type`, `created_at` and `data`',
  })
  payload!: unknown;
}

export class WebhookAttemptView {
  @Uuid() id!: string;
  @ApiProperty({ type: 'integer', example: 200, description: '0 when no answer came' })
  http_status_code!: number;
  @Text('OK') response!: string;
  @ApiProperty() sent_at!: Date;
}

export const summaryOf = ({
  id,
  endpoint,
  events,
  status,
  createdAt,
}: Webhook): WebhookSummary => ({
  id,
  endpoint,
  events,
  status,
  created_at: createdAt,
});

export const attemptView = ({
  id,
  httpStatusCode,
  response,
  sentAt,
}: WebhookAttempt): WebhookAttemptView => ({
  id,
  http_status_code: httpStatusCode,
  response,
  sent_at: sentAt,
});
