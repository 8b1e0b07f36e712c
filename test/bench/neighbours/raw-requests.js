// Requests written straight to sockets, which costs the machine far less than an HTTP client does.
import { connect } from 'node:net';

/** Writes the start of a request, and then neither writes nor reads. It never ends. */
export function holdOpen(url, head, body = '') {
  const { hostname, port } = new URL(url);
  const socket = connect({ host: hostname, port }).on('error', () => undefined);
  socket.pause().write(`${head.join('\r\n')}\r\nHost: ${hostname}\r\n\r\n${body}`);
  return new Promise(() => undefined);
}

/** Each connection asks again as soon as it has any answer. It never ends. */
export function askWithoutPause(url, connections, head, body = '') {
  const { hostname, port } = new URL(url);
  const request = Buffer.from(`${head.join('\r\n')}\r\nHost: ${hostname}\r\n\r\n${body}`);
  return Array.from({ length: connections }, () => {
    const socket = connect({ host: hostname, port }).on('error', () => undefined);
    socket
      .on('data', (bytes) => bytes.includes('HTTP/1.1') && socket.write(request))
      .write(request);
    return new Promise(() => undefined);
  });
}

export const startOfPost = (path, bytes, ...headers) => [
  `POST ${path} HTTP/1.1`,
  'Content-Type: application/json',
  `Content-Length: ${bytes}`,
  ...headers,
];

export function postWithoutPause(url, connections, path, key, json) {
  const body = JSON.stringify(json);
  const head = startOfPost(path, Buffer.byteLength(body), `Authorization: Bearer ${key}`);
  return askWithoutPause(url, connections, head, body);
}

/** As a client sends JSON that it encodes as it goes: each token is a chunk. The JSON must be ASCII. */
export function streamWithoutPause(url, connections, path, key, json) {
  const tokens = JSON.stringify(json).match(/"[^"]*"|[^"]/g);
  const chunks = [...tokens, ''].map((token) => `${token.length.toString(16)}\r\n${token}\r\n`);
  const headers = ['Content-Type: application/json', 'Transfer-Encoding: chunked'];
  const head = [`POST ${path} HTTP/1.1`, `Authorization: Bearer ${key}`, ...headers];
  return askWithoutPause(url, connections, head, chunks.join(''));
}
