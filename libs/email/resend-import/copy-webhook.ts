import type { Outbound } from '#platform/http-client';
import { adoptWebhook, isEventType, lockAdoptedWebhook, updateAdoptedWebhook } from '#webhooks';
import { invalid } from '#platform/errors';
import { copyItem, dateOf, type ImportContext } from './copy-item.js';
import type { ResendItem } from './resend-api.js';

export async function copyWebhook(
  context: ImportContext,
  name: string,
  source: ResendItem,
  outbound: Outbound,
): Promise<void> {
  const { accountId, report } = context;
  const subscribed = [source.events].flat().filter((type) => typeof type === 'string');
  const events = subscribed.filter(isEventType);
  const neverSent = subscribed.filter((type) => !isEventType(type));
  if (events.length === 0) {
    throw invalid(
      'events',
      `Sendonce sends none of its events (${neverSent.join(', ') || 'it has none'})`,
    );
  }
  const status = source.status === 'enabled' ? 'enabled' : 'disabled';
  const webhook = {
    body: { endpoint: source.endpoint, events, status },
    signingSecret: source.signing_secret,
  };
  const createdAt = dateOf(source.created_at);
  const copy = await copyItem(context, {
    kind: 'webhooks',
    name,
    source,
    create: (tx) => adoptWebhook(tx, outbound, accountId, { ...webhook, id: source.id, createdAt }),
    update: (tx, id) => updateAdoptedWebhook(tx, outbound, id, webhook),
    read: (tx, id) => lockAdoptedWebhook(tx, accountId, id),
  });
  if (!copy) return;

  if (neverSent.length > 0) {
    report.check(
      'webhooks',
      name,
      `Left out, as Sendonce never sends them: ${neverSent.join(', ')}.`,
    );
  }
  if (copy.state.signingSecret !== source.signing_secret) {
    const message = `Resend gave no usable signing secret. Give the receiver the new one, from GET /webhooks/${copy.id}.`;
    report.check('webhooks', name, message);
  }
}
