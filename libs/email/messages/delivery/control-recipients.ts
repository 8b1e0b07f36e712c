import { wordingOf, type ManagedRelay, type Routable } from '#email/relays';
import type { Doubt } from './read-attempt.js';

interface Refused {
  email: { envelopeFrom: string };
  from: string;
  mail: Routable;
  relay: ManagedRelay;
  doubt: Doubt;
}

/**
 * Tells a run of dead mailboxes from a relay that refuses everyone, whatever its words. It offers the
 * refused recipient again, followed by addresses that should be good, and sees which meet the same
 * refusal. The transaction is dropped before its dot, so nothing is sent.
 *
 * The best control is a recipient that the relay lately took from this sender. Failing that, there are
 * the sender's own address and the postmaster that every domain has (RFC 5321, 4.5.1). If only the
 * postmaster is refused, the `domain` may be dead, or the relay may take only local mail.
 */
export async function findWhoIsRefused({
  email,
  from,
  mail,
  relay,
  doubt,
}: Refused): Promise<'recipient' | 'domain' | 'everyone'> {
  const [recipient = ''] = Object.keys(doubt.results);
  const knownGood = relay.lastRecipients.get(mail.sender.key);
  const control = knownGood ?? email.envelopeFrom;
  const postmaster = `postmaster${recipient.slice(recipient.lastIndexOf('@'))}`;
  const answer = { hasTakenAny: false };
  const { refused } = await relay.relay.send({
    from,
    to: [...new Set([recipient, control, ...(knownGood ? [] : [postmaster])])],
    message: Buffer.alloc(0),
    needsUtf8: false,
    abandoned: () => mail.abandoned(),
    maxSilenceMs: () => relay.frozenAfterMs,
    beforeDot: () => {
      answer.hasTakenAny = true;
      return Promise.reject(new Error('Only the envelope was asked about'));
    },
  });
  const isRefusedAlike = (address: string) =>
    wordingOf(refused[address] ?? '') === wordingOf(doubt.reply);
  // A recipient that is taken now was not at fault before.
  if (!answer.hasTakenAny || !isRefusedAlike(recipient) || isRefusedAlike(control))
    return 'everyone';
  return isRefusedAlike(postmaster) ? 'domain' : 'recipient';
}
