import type { Outgoing, RelayConfig } from '#email/relays';
import type { ReferenceSigner } from '../reported/references.js';
import { hasOwnReturnPath } from '../return-path.js';
import { echoesHeaders, withEchoedHeaders } from './echoed-headers.js';
import type { LoadedEmail } from './sql/load-emails.js';

type Marked = Pick<Outgoing, 'from' | 'message' | 'envelopeId'> & { headers?: Buffer };

/** Gives an outgoing email what reports need in order to find their way back to it. */
export class ReturnRoute {
  constructor(
    private readonly signer: ReferenceSigner,
    private readonly bounceDomain: string | undefined,
  ) {}

  /** False when nothing could come back through this relay, and the email goes as it is. */
  isOpen({ provider }: RelayConfig): boolean {
    return this.bounceDomain !== undefined || echoesHeaders(provider);
  }

  async add(
    email: LoadedEmail,
    round: number,
    message: Buffer,
    relay: RelayConfig,
  ): Promise<Marked> {
    const { provider, configurationSet } = relay;
    const reference = await this.signer.sign({ emailId: email.id, round });
    const isSigned = this.bounceDomain && !relay.needsOwnSender && !hasOwnReturnPath(email);
    return {
      from: isSigned ? `${reference}@${this.bounceDomain}` : email.envelopeFrom,
      // A sender's own mailbox would otherwise get a notice for every email that arrived.
      envelopeId: isSigned && relay.asksForDsn ? reference : undefined,
      ...(echoesHeaders(provider)
        ? withEchoedHeaders(message, provider, reference, configurationSet)
        : { message }),
    };
  }
}
