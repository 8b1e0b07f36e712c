import { invalid, unavailable } from '#platform/errors';
import { OutboundError, type Outbound } from '#platform/http-client';
import { log } from '#platform/logging';
import { KB } from '#platform/units';
import { isRecord } from '#platform/validation';

// Any region would be too loose: sns.s3.amazonaws.com is a bucket that anyone could own.
const SNS_ORIGIN = /^https:\/\/sns\.[a-z]{2}(?:-gov)?-[a-z]+-\d+\.amazonaws\.com(?:\.cn)?$/;

export const isSubscriptionRequest = (body: unknown): body is Record<string, unknown> =>
  isRecord(body) && body.Type === 'SubscriptionConfirmation';

/** Tells SNS that this endpoint wants the topic's messages, and calls nothing but SNS to do so. */
export async function confirmSubscription(
  { SubscribeURL }: Record<string, unknown>,
  client: Pick<Outbound, 'download'>,
): Promise<void> {
  const url = typeof SubscribeURL === 'string' ? URL.parse(SubscribeURL) : null;
  const isSns = url && SNS_ORIGIN.test(url.origin) && !url.username && !url.password;
  if (!isSns || url.searchParams.get('Action') !== 'ConfirmSubscription')
    throw invalid('SubscribeURL', 'SubscribeURL must confirm a subscription at an AWS SNS host');
  try {
    await client.download(url.href, { maxBytes: 64 * KB, timeoutMs: 10_000 });
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    log.warn(`An SNS subscription is not confirmed: its URL ${error.message}`);
    throw unavailable(`SubscribeURL ${error.message}`);
  }
  log.info({ topic: url.searchParams.get('TopicArn') }, 'sns subscription confirmed');
}
