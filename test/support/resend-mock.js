import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const CREATED_AT = '2025-03-04 05:06:07.891234+00';
const LISTED_FIELDS = {
  templates: ['id', 'name', 'alias', 'status', 'published_at', 'created_at', 'updated_at'],
  webhooks: ['id', 'endpoint', 'events', 'status', 'created_at'],
};

const item = (defaults) => (fields) => ({
  id: randomUUID(),
  created_at: CREATED_AT,
  ...defaults(),
  ...fields,
});

/** Items as Resend's API gives them. */
export const atResend = {
  suppression: item(() => ({ origin: 'manual', source_id: null })),
  template: item(() => ({
    object: 'template',
    current_version_id: randomUUID(),
    alias: null,
    from: null,
    subject: 'Hello',
    reply_to: null,
    html: '<p>Hello</p>',
    text: null,
    variables: null,
    status: 'published',
    published_at: CREATED_AT,
    updated_at: CREATED_AT,
    has_unpublished_versions: false,
  })),
  variable: item(() => ({ type: 'string', fallback_value: null, updated_at: CREATED_AT })),
  domain: item(() => ({
    status: 'verified',
    region: 'eu-west-1',
    open_tracking: false,
    click_tracking: false,
    capabilities: { sending: 'enabled', receiving: 'disabled' },
  })),
  webhook: item(() => ({
    object: 'webhook',
    status: 'enabled',
    events: ['email.sent'],
    signing_secret: `whsec_${randomBytes(24).toString('base64')}`,
  })),
};

export const resendError = (statusCode, name, message, headers) => ({
  status: statusCode,
  headers,
  body: { statusCode, name, message },
});

/**
 * The parts of Resend's API that an import reads, on loopback. Fill its four lists, newest first.
 * `intercept(path)` may give `{status, headers, body}` or 'drop' in place of the usual answer.
 */
export async function startResendMock() {
  const mock = {
    key: 're_mock_key',
    suppressions: [],
    templates: [],
    domains: [],
    webhooks: [],
    headers: {},
    requests: [],
    intercept: undefined,
  };
  const server = createServer((request, response) => {
    mock.requests.push(request.url);
    const answer = mock.intercept?.(request.url) ?? answerTo(mock, request);
    if (answer === 'drop') return request.socket.destroy();
    const headers = { 'content-type': 'application/json', ...mock.headers, ...answer.headers };
    response.writeHead(answer.status ?? 200, headers).end(JSON.stringify(answer.body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return Object.assign(mock, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  });
}

function answerTo(mock, { method, url, headers }) {
  if (method !== 'GET') return resendError(405, 'method_not_allowed', 'The mock only reads');
  if (!headers['user-agent']) return { status: 403, body: 'No user agent' };
  if (headers.authorization !== `Bearer ${mock.key}`) {
    return resendError(403, 'invalid_api_key', 'That key is unknown');
  }
  const { pathname, searchParams } = new URL(url, mock.url);
  const [, list, id] = pathname.split('/');
  const items = mock[list];
  const positionOf = (id) => items.findIndex((each) => each.id === id);
  const found = Array.isArray(items) && (!id || items[positionOf(id)]);
  if (!found) return resendError(404, 'not_found', 'There is no such thing');
  if (id) return { body: found };

  const limit = Number(searchParams.get('limit') ?? 20);
  if (!(limit >= 1 && limit <= 100)) return resendError(422, 'validation_error', 'Bad limit');
  const start = positionOf(searchParams.get('after')) + 1;
  const summaryOf = (each) =>
    Object.fromEntries((LISTED_FIELDS[list] ?? Object.keys(each)).map((key) => [key, each[key]]));
  const data = items.slice(start, start + limit).map(summaryOf);
  return { body: { object: 'list', has_more: start + limit < items.length, data } };
}
