import assert from 'node:assert/strict';

/** An answer of the API, or a page of the console, after any redirects. */
export async function get({ account, stack }, api, path) {
  const authorization = `Basic ${btoa(`admin:${stack.adminPassword}`)}`;
  const { status, text, body, headers } = await account.get(path, {
    api,
    headers: /^\/(admin|metrics)/.test(path) ? { authorization } : {},
  });
  if (status === 303) return get({ account, stack }, api, headers.location);
  assert.equal(status, 200, text);
  return { text, body };
}
