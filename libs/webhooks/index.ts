export { adoptWebhook, lockAdoptedWebhook, updateAdoptedWebhook } from './adopt.js';
export { isEventType } from './event-types.js';
export { bundled, type NewEvent } from './address-events.js';
export type { EventData } from './bundle.js';
export { FanOut } from './fan-out.js';
export { deleteOldEvents } from './sql/delete-old-events.js';
export { hasWebhook } from './sql/find-subscribers.js';
export { insertEventsFrom, WEBHOOK_CHANNEL, type AddressedEvent } from './sql/insert-events.js';
export { rewriteEvents } from './sql/rewrite-events.js';
export { WebhookChannel } from './webhook-channel.js';
export { storeEvents, WebhookEvents } from './webhook-events.js';
export { WebhookLog } from './webhook-log.js';
export { CreateWebhookDto, UpdateWebhookDto } from './webhook.dto.js';
export { WebhooksModule } from './webhooks.module.js';
export { Webhooks } from './webhooks.js';
export {
  CreatedWebhook,
  DeletedWebhook,
  UpdatedWebhook,
  WebhookAttemptView,
  WebhookEventReference,
  WebhookEventSummary,
  WebhookEventView,
  WebhookSecret,
  WebhookSummary,
  WebhookView,
} from './views.js';
