const isRaw = (body) =>
  typeof body === 'string' || body instanceof FormData || ArrayBuffer.isView(body);

/** Calls the API. An answer is `{status, headers, body, text, bytes}`, whatever its status. */
export class Client {
  #baseUrl;

  constructor(baseUrl, apiKey) {
    this.#baseUrl = baseUrl;
    this.apiKey = apiKey;
  }

  async request(method, path, { body, key, headers, api, signal } = {}) {
    const response = await fetch((api?.url ?? this.#baseUrl()) + path, {
      method,
      signal,
      redirect: 'manual',
      body: body === undefined || isRaw(body) ? body : JSON.stringify(body),
      headers: {
        ...(this.apiKey && { authorization: `Bearer ${this.apiKey}` }),
        ...(key !== undefined && { 'idempotency-key': key }),
        ...(body !== undefined &&
          !(body instanceof FormData) && { 'content-type': 'application/json' }),
        ...Object.fromEntries(new Headers(headers)),
      },
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: isJson ? JSON.parse(text) : undefined,
      text,
      bytes,
    };
  }

  get(path, options) {
    return this.request('GET', path, options);
  }

  post(path, body, options) {
    return this.request('POST', path, { ...options, body });
  }

  patch(path, body, options) {
    return this.request('PATCH', path, { ...options, body });
  }

  delete(path, options) {
    return this.request('DELETE', path, options);
  }
}
