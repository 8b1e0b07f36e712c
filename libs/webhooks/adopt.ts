import { ArrayOverlap } from 'typeorm';
import type { Transaction } from '#platform/database';
import { invalid } from '#platform/errors';
import type { Outbound } from '#platform/http-client';
import { isId, newId } from '#platform/ids';
import { isSigningSecret, newSigningSecret } from './signature.js';
import { Webhook } from './webhook.entity.js';
import { ownedBy, readNewWebhook, reserveRoomForOneMore } from './webhooks.js';

interface AdoptedWebhook {
  /** As for `POST /webhooks`. */
  body: unknown;
  /** Kept if it is one, so that the receiver needs no change. */
  signingSecret: unknown;
}

const settingsOf = (outbound: Outbound, { body, signingSecret }: AdoptedWebhook) => ({
  ...readNewWebhook(outbound, body),
  ...(isSigningSecret(signingSecret) && { signingSecret }),
});

/** Adds a webhook from another service, and gives its id: the one it has there, if that is free. */
export async function adoptWebhook(
  tx: Transaction,
  outbound: Outbound,
  accountId: string,
  adopted: AdoptedWebhook & { id: string; createdAt: Date },
): Promise<string> {
  const webhooks = tx.manager.getRepository(Webhook);
  const settings = { signingSecret: newSigningSecret(), ...settingsOf(outbound, adopted) };
  const { endpoint, events, status } = settings;
  const twin = await webhooks.findOneBy({
    accountId,
    endpoint,
    status,
    events: ArrayOverlap(events),
  });
  if (twin) {
    const message = `The webhook ${twin.id} already has this URL and some of these events, which would arrive twice`;
    throw invalid('endpoint', message);
  }
  await reserveRoomForOneMore(tx, accountId);
  const isIdFree = isId(adopted.id) && !(await webhooks.existsBy({ id: adopted.id }));
  const id = isIdFree ? adopted.id.toLowerCase() : newId();
  await webhooks.insert({ id, accountId, createdAt: adopted.createdAt, ...settings });
  return id;
}

export async function updateAdoptedWebhook(
  { manager }: Transaction,
  outbound: Outbound,
  id: string,
  adopted: AdoptedWebhook,
): Promise<void> {
  await manager.update(Webhook, id, settingsOf(outbound, adopted));
}

/** Any change to the webhook shows in what this gives. */
export async function lockAdoptedWebhook({ manager }: Transaction, accountId: string, id: string) {
  const where = { id, ...ownedBy(accountId) };
  const webhook = await manager.findOne(Webhook, { where, lock: { mode: 'for_no_key_update' } });
  if (!webhook) return undefined;
  const { endpoint, events, status, signingSecret } = webhook;
  return { endpoint, events, status, signingSecret };
}
