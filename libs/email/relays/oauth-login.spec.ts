import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import { SMTPServer } from 'smtp-server';
import { OAUTH_OPTIONS, readOAuthGrant } from './oauth-grant.js';
import { readRelayConfigs } from './relay-config.js';
import { UrlOptions } from './url-options.js';

const read = (smtpUrl) => readRelayConfigs({ smtpUrl, smtpConnections: 20 })[0].target as any;

const REJECTIONS = {
  google: (done) => done(null, { data: { status: '401' } }),
  microsoft: (done) => done(new Error('5.7.3 Authentication unsuccessful')),
};

let endpoint, relay, forms, validTokens, answer, reject;

beforeAll(async () => {
  endpoint = createServer(async (request, response) => {
    const body = await text(request);
    forms.push(Object.fromEntries(new URLSearchParams(body)));
    const [status, json] = answer(forms.length, body);
    response.writeHead(status).end(typeof json === 'string' ? json : JSON.stringify(json));
  });
  relay = new SMTPServer({
    authMethods: ['XOAUTH2', 'PLAIN'],
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    allowInsecureAuth: true,
    onAuth: ({ username, accessToken }, _session, done) =>
      username === 'me@example.test' && validTokens.has(accessToken)
        ? done(null, { user: username })
        : reject(done),
  });
  await once(endpoint.listen(0, '127.0.0.1'), 'listening');
  await once(relay.listen(0, '127.0.0.1'), 'listening');
});
beforeEach(() => {
  forms = [];
  validTokens = new Set();
  reject = REJECTIONS.microsoft;
  answer = (count) => {
    validTokens.add(`a${count}`);
    return [200, { access_token: `a${count}`, expires_in: 3600, refresh_token: `r${count}` }];
  };
});
afterEach(() => jest.restoreAllMocks());
afterAll(async () => {
  endpoint.close().closeAllConnections();
  await new Promise((done) => relay.close(done));
});

/** Gives a function that opens one more connection to the relay and logs in. */
function relayWith(query) {
  const { options, login } = read(
    `smtp://me%40example.test@127.0.0.1:${relay.server.address().port}?${query}` +
      `&oauth_client_id=app&oauth_client_secret=hunter2+/=` +
      `&oauth_token_url=http://127.0.0.1:${endpoint.address().port}/token`,
  );
  return () => {
    const connection = new SMTPConnection(options);
    return new Promise<void>((resolve, fail) => {
      connection.on('error', fail);
      connection.connect(() =>
        connection.login({ ...login }, (error) => (error ? fail(error) : resolve())),
      );
    }).finally(() => connection.close());
  };
}

test('connections share one token, which is renewed before it expires', async () => {
  const logIn = relayWith('oauth_tenant=example.test');
  await Promise.all([logIn(), logIn(), logIn()]);
  const start = Date.now();
  const clock = jest.spyOn(Date, 'now').mockReturnValue(start + 50 * 60_000);
  await logIn();
  const form = {
    grant_type: 'client_credentials',
    client_id: 'app',
    client_secret: 'hunter2+/=',
    scope: 'https://outlook.office365.com/.default',
  };
  expect(forms).toEqual([form]);
  clock.mockReturnValue(start + 56 * 60_000);
  await logIn();
  expect(forms).toEqual([form, form]);
});

test.each(['google', 'microsoft'])(
  'a token rejected as %s does it is replaced once, with the newest refresh token',
  async (provider) => {
    reject = REJECTIONS[provider];
    const logIn = relayWith(`provider=${provider}&oauth_refresh_token=1//r0`);
    await logIn();
    validTokens.clear();
    await Promise.all([logIn(), logIn(), logIn()]);
    expect(forms).toMatchObject([
      { grant_type: 'refresh_token', refresh_token: '1//r0' },
      { grant_type: 'refresh_token', refresh_token: 'r1' },
    ]);
  },
);

test("when a new token is rejected too, the relay's reply is the reason", async () => {
  answer = () => [200, { access_token: 'useless' }];
  await expect(relayWith('provider=microsoft')()).rejects.toThrow(/535 5.7.3 Authentication/);
  expect(forms).toHaveLength(1);
});

test("the endpoint's error is the reason, less its secrets, and the next login asks again", async () => {
  const logIn = relayWith('provider=google&oauth_refresh_token=1//r0');
  const working = answer;
  answer = (_, body) => [
    400,
    { error: 'invalid_grant', error_description: `1//r0 or hunter2+/= is revoked\r\nin ${body}` },
  ];
  const { message } = await logIn().catch((error) => error);
  expect(message).toMatch(/\(HTTP 400\): invalid_grant: \[secret\] or \[secret\] is revoked in /);
  expect(message).not.toMatch(/hunter2|r0/);

  answer = () => [502, '<h1>Bad gateway</h1>'];
  await expect(logIn()).rejects.toThrow(/gave no OAuth token \(HTTP 502\)$/);
  answer = working;
  await expect(logIn()).resolves.toBeUndefined();
});

test.each([
  ['google', 'oauth_refresh_token=r', 'https://oauth2.googleapis.com/token'],
  ['microsoft', 'oauth_tenant=t', 'https://login.microsoftonline.com/t/oauth2/v2.0/token'],
  [
    'microsoft',
    'oauth_refresh_token=r',
    'https://login.microsoftonline.com/common/oauth2/v2.0/token',
  ],
] as const)('%s with %s asks %s', (provider, query, tokenUrl) => {
  const url = new URL(`smtp://a.test?oauth_client_id=a&oauth_client_secret=s&${query}`);
  expect(readOAuthGrant(new UrlOptions(url, OAUTH_OPTIONS), provider).tokenUrl.href).toBe(tokenUrl);
});

test.each([
  ['me@a.test?oauth_token_url=http://a.test/token&', /must be an https URL/],
  ['me@a.test?', /needs oauth_token_url/],
  ['me@a.test?provider=microsoft&', /needs oauth_tenant/],
  ['me@a.test?provider=google&', /needs oauth_refresh_token/],
  ['me@a.test?oauth_tenant=../x&', /oauth_tenant must be/],
  ['me@a.test?oauth_refresh_token=a&hunter2&', /an option is unknown/],
  ['a.test?oauth_tenant=t&', /mailbox as the user name/],
  ['me:hunter2@a.test?oauth_tenant=t&', /no password/],
])('%s is refused at start-up, without its secret', (start, message) => {
  const reading = () => read(`smtp://${start}oauth_client_id=a&oauth_client_secret=hunter2`);
  expect(reading).toThrow(message);
  expect(reading).not.toThrow(/hunter2/);
});
