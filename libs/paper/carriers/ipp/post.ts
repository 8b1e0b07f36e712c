import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { NoReply, TIMEOUT_MS } from '../http.js';

/**
 * One request to a printer and its whole reply, never repeated. It does not use the shared HTTP
 * client, as some printers send `100 Continue` unasked and undici hangs up on that. Each request has
 * its own connection: if a kept one had just been closed, the document's fate would be in doubt.
 */
export async function post(url: URL, headers: Record<string, string>, body: Buffer) {
  const { request } = url.protocol === 'https:' ? https : http;
  const options = {
    method: 'POST',
    headers,
    agent: false,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      request(url, options, resolve).on('error', reject).end(body);
    });
    return { status: response.statusCode ?? 0, body: await buffer(response) };
  } catch (error) {
    throw new NoReply(url.host, error);
  }
}
