import { Settings } from '#platform/config';
import { defaultEhloName } from './ehlo-name.js';
import { readRelayConfigs } from './relay-config.js';

const read = (SMTP_URL) => readRelayConfigs(new Settings({ SMTP_URL }));

test('several relays are read in order, between any white space', () => {
  expect(read(undefined)).toEqual([]);
  const relays = read(
    'smtps://me%40a.test:p%20w+d@a.test?name=main&rate=0.5&daily=200&connections=2&ehlo=mx.a.test' +
      '\r\n\t smtp://[::1]/ file:///var/my%20mail',
  );
  expect(relays).toMatchObject([
    {
      name: 'main',
      rate: 0.5,
      daily: 200,
      connections: 2,
      target: {
        login: { user: 'me@a.test', pass: 'p w+d' },
        options: { host: 'a.test', port: 465, secure: true, name: 'mx.a.test' },
      },
    },
    { name: '::1:25', connections: 20, rate: undefined, daily: undefined, unsignedHeaders: [] },
    { name: '/var/my mail', target: { folder: '/var/my mail' } },
  ]);
});

test.each([
  ['email-smtp.eu-west-1.amazonaws.com', 50, 20, ['date', 'message-id']],
  ['Email-SMTP-fips.us-gov-west-1.amazonaws.com.', 50, 20, ['date', 'message-id']],
  ['relay.test?provider=ses', 50, 20, ['date', 'message-id']],
  ['smtp-broadcasts.postmarkapp.com', 50, 20, ['message-id']],
  ['smtp.eu.mailgun.org', 1000, 20, []],
  ['smtp-relay.gmail.com', 100, 20, []],
  ['smtp.office365.com', 500, 3, ['message-id']],
  ['smtp.office365.com?connections=5', 500, 5, ['message-id']],
  ['smtp.office365.com.example.test', undefined, 20, []],
  ['notsmtp.gmail.com', undefined, 20, []],
  ['email-smtp.s3.amazonaws.com', undefined, 20, []],
])("%s has its provider's limits", (host, maxRecipients, connections, unsignedHeaders) => {
  expect(read(`smtp://${host}`)).toMatchObject([
    { maxRecipients, connections, unsignedHeaders, rate: undefined, daily: undefined },
  ]);
});

test.each([
  ['smtp://me:hunter2@a.test?pool=true', /^SMTP_URL: "pool" is not an option/],
  ['smtp://a.test smtp://me:hunter2@b.test?rate=1&rate=1', /relay 2: rate is given twice/],
  ['smtp://me:hunter2@a.test smtp://you:hunter2@a.test', /two relays are named a.test:587/],
  ['smtp://a.test?name=x file:///mail?name=x', /two relays are named x/],
  ...['0', '-1', '', '1e3', 'hunter2', '1,5'].map((rate) => [`smtp://a?rate=${rate}`, /rate must/]),
  ['smtp://a.test?daily=1.5', /daily must be a whole number/],
  ['smtp://a.test?connections=0', /connections must be a whole number from 1 to 1000/],
  ['smtp://a.test?provider=constructor', /provider must be one of ses, /],
  ['smtp://a.test?ehlo=a%0D%0ARSET', /ehlo must be a host name/],
  ['smtp://a.test?dsn=success', /dsn needs BOUNCE_DOMAIN/],
  ['smtp://a.test?configuration_set=events', /is for SES/],
  ['smtp://a.test?name=all', /name must not be/],
  ['smtp://a.test?name=a,b', /name must be/],
  ['smtp://a.test,smtp://me:hunter2@b.test', /spaces/],
  ['smtp://me:pass hunter2@a.test', /must be a valid URL/],
  ['smtp://me:12?hunter2=@a.test', /an option is unknown/],
  ['smtp://me:12/hunter2@a.test', /%2F/],
  ['smtp://me:12#hunter2@a.test', /%23/],
  ['smtp://', /host is missing/],
])('%s is refused in one line, without its password', (url, message) => {
  expect(() => read(url)).toThrow(message);
  expect(() => read(url)).not.toThrow(/hunter2|\n/);
});

test.each([
  [{ publicUrl: 'https://post.a.test:8443/x', machine: 'box.b.test' }, 'post.a.test'],
  [{ publicUrl: 'http://127.0.0.1:3000', machine: 'box.b.test', user: 'me@c.test' }, 'box.b.test'],
  [{ publicUrl: 'http://[::1]', machine: 'box', user: 'me@bücher.test' }, 'xn--bcher-kva.test'],
  [{ publicUrl: 'http://app.localhost', machine: '3f2a9c', user: 'apikey' }, '3f2a9c.internal'],
  [{ machine: "_Ann's PC_" }, 'ann-s-pc.internal'],
  [{ machine: 'localhost.localdomain' }, 'sendonce.internal'],
  [{ machine: '' }, 'sendonce.internal'],
])('with %j the greeting is %s', (known, name) => {
  expect(defaultEhloName(known)).toBe(name);
});
