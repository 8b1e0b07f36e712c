import { formatMailbox, readBodyFor, Submission, type Mailbox } from '#email/mime';
import { runInTurn } from '#platform/concurrency';
import { invalid } from '#platform/errors';
import { newId } from '#platform/ids';
import { isStorableText } from '#platform/validation';
import { hasOwnReturnPath } from '../return-path.js';
import { distinct, messageIdFor, type Draft } from './draft.js';
import { MAX_ENCODED_BYTES, MAX_HEADERS, MAX_HEADERS_LENGTH } from './limits.js';
import { RELAY_COMMAND_HEADERS, relayCommandFault } from './relay-commands.js';

const OUR_HEADERS = [
  'idempotency-key',
  'resend-idempotency-key',
  'sendonce-on-unknown',
  'sendonce-expires-in',
  'sendonce-priority',
];

export interface Envelope {
  from: Mailbox | undefined;
  to: Mailbox[];
}

/** A whole message as a request. The envelope alone decides who gets it, whatever its headers say. */
export async function readSubmitted(accountId: string, envelope: Envelope, message: Buffer) {
  const submission = await Submission.read(accountId, message, MAX_ENCODED_BYTES);
  const headers = new Map(OUR_HEADERS.map((name) => [name, submission.take(name)]));
  const keyHeader = keyIn(headers);
  const heading = await runInTurn(accountId, () => submission.heading());
  // Parsing the body costs more than all the rest, and only a key's fingerprint needs it.
  const body = keyHeader ? await readBodyFor(accountId, submission.start()) : undefined;
  const envelopeTo = distinct(envelope.to);

  const request = {
    keyHeader,
    header: (name: string) => headers.get(name),
    // Not the bytes: a client that retries writes a new Date, Message-ID and boundaries.
    body: { ...heading, ...body, envelopeTo },
  };

  const draft = (): Draft => {
    refuseRelayCommands(submission);
    const id = newId();
    const from = submission.settleFrom();
    const { to, cc, replyTo, subject } = heading;
    const shown = new Set([...to, ...cc].map(({ address }) => address.toLowerCase()));
    const messageId = submission.complete(messageIdFor(id, from), new Date());
    return {
      id,
      messageId,
      envelopeFrom: returnPathOf(from, envelope.from, submission.returnPath),
      envelopeTo,
      from: formatMailbox(from),
      to: to.map(formatMailbox),
      cc: cc.map(formatMailbox),
      bcc: envelopeTo.filter((address) => !shown.has(address.toLowerCase())),
      replyTo: replyTo.map(formatMailbox),
      subject,
      html: null,
      text: null,
      // For webhooks: the message itself goes as it came.
      headers: submission.customHeaders(MAX_HEADERS, MAX_HEADERS_LENGTH),
      tags: null,
      templateId: null,
      raw: submission.toBuffer(),
      scheduledAt: null,
      attachments: [],
      ownPriority: undefined,
      hasListUnsubscribe: submission.valuesOf('list-unsubscribe').length > 0,
    };
  };
  return { request, draft };
}

function refuseRelayCommands(submission: Submission): void {
  for (const name of RELAY_COMMAND_HEADERS) {
    for (const value of submission.valuesOf(name)) {
      const fault = relayCommandFault(name, value);
      if (fault) throw invalid(name, `The header ${name} ${fault}`);
    }
  }
}

/** The first of the addresses given that the sender has really chosen. */
function returnPathOf({ address: from }: Mailbox, ...given: (Mailbox | undefined)[]): string {
  const own = given.find((one) => one && hasOwnReturnPath({ from, envelopeFrom: one.address }));
  return own?.address ?? from;
}

function keyIn(headers: Map<string, string | undefined>): string | undefined {
  const ours = headers.get('idempotency-key');
  const resends = headers.get('resend-idempotency-key');
  if (ours && resends && ours !== resends) {
    throw invalid('Idempotency-Key', 'Idempotency-Key and Resend-Idempotency-Key differ');
  }
  const key = ours || resends;
  if (key && !isStorableText(key)) throw invalid('Idempotency-Key', 'Idempotency-Key is not text');
  return key;
}
