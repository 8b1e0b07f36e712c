import { OutboundError } from '#platform/http-client';
import { confirmSubscription } from './sns-subscription.js';

const QUERY = '/?Action=ConfirmSubscription&TopicArn=topic&Token=token';

/** The client is a stand-in that opens no socket. */
async function confirm(SubscribeURL: unknown, failure?: Error) {
  const asked: string[] = [];
  const download = async (url: string) => {
    asked.push(url);
    if (failure) throw failure;
    return { content: Buffer.alloc(0) };
  };
  const status = await confirmSubscription({ SubscribeURL }, { download }).then(
    () => 200,
    (refusal) => refusal.status,
  );
  return { status, asked };
}

it.each([
  'https://sns.eu-west-1.amazonaws.com',
  'https://sns.us-gov-east-1.amazonaws.com',
  'https://sns.cn-north-1.amazonaws.com.cn',
])('confirms at %s', async (origin) => {
  expect(await confirm(origin + QUERY)).toEqual({ status: 200, asked: [origin + QUERY] });
});

it.each([
  `http://sns.eu-west-1.amazonaws.com${QUERY}`,
  `https://sns.eu-west-1.amazonaws.com:8443${QUERY}`,
  `https://sns.eu-west-1.amazonaws.com.example.test${QUERY}`,
  `https://sns.eu-west-1.amazonaws.com@example.test${QUERY}`,
  `https://sns.s3-us-west-2.amazonaws.com${QUERY}`,
  'https://sns.eu-west-1.amazonaws.com/?Action=Unsubscribe',
  undefined,
])('asks nothing of %s', async (url) => {
  expect(await confirm(url)).toEqual({ status: 422, asked: [] });
});

it('has SNS ask again if the confirmation fails', async () => {
  const failure = new OutboundError('timeout', 'did not answer');
  const { status } = await confirm(`https://sns.eu-west-1.amazonaws.com${QUERY}`, failure);
  expect(status).toBe(503);
});
