import type { RelayConfig } from '#email/relays';
import type { Sql } from '#platform/database';
import { roundOf } from '../copies.js';
import type { Sending } from './email-sender.js';
import { buildMessage } from './message.js';
import type { ReturnRoute } from './return-route.js';

const joined = (first?: Buffer, second?: Buffer) =>
  first && second ? Buffer.concat([first, second]) : (first ?? second);

export type Built = Awaited<ReturnType<OutgoingBuilder['build']>>;

/** Makes the message as one relay is to get it: composed, marked for reports, and signed. */
export class OutgoingBuilder {
  constructor(
    private readonly db: Sql,
    private readonly returnRoute: ReturnRoute,
  ) {}

  /** Gives a reason instead when there is no message to send, and undefined if it was abandoned unbuilt. */
  async build(
    { lease, email, progress, sign }: Sending,
    relay: RelayConfig,
    isAbandoned: () => boolean,
    recipients: string[],
    is7BitOnly = false,
  ) {
    const { accountId } = lease;
    const building = { accountId, recipients, is7BitOnly, isAbandoned };
    const built = await buildMessage(this.db, email, building);
    if (typeof built !== 'object') return built;
    const routed = this.returnRoute.isOpen(relay)
      ? await this.returnRoute.add(email, roundOf(progress), built.message, relay)
      : undefined;
    const message = routed?.message ?? built.message;
    return {
      message,
      needsUtf8: built.needsUtf8,
      is8Bit: built.is8Bit,
      has7BitForm: built.has7BitForm,
      signature: joined(await sign?.(message, relay.unsignedHeaders), routed?.headers),
      envelopeId: routed?.envelopeId,
      from: routed?.from ?? email.envelopeFrom,
    };
  }
}
