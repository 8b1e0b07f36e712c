import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { percentile } from './figures.js';
import { emailTo } from './samples.js';

// Random, as keys in order would all land on one page of the index.
export const newKey = () => randomUUID();

export function emailRoute(sampleTo) {
  const json = Buffer.from(JSON.stringify(sampleTo('RECIPIENT')));
  const pieces = json.toString('latin1').split('RECIPIENT');
  return { path: '/emails', status: 200, bodyFor: (key) => pieces.join(`${key}@example.com`) };
}

const EMAIL = emailRoute(emailTo);

export const postEmails = (url, apiKey, options) => postEach(url, apiKey, EMAIL, options);

/**
 * Posts one body for each key, on connections that each wait for their answer, until `seconds` or
 * `count` runs out. It writes to bare sockets because it shares two cores with what it measures.
 * `bodyFor` gives one character for each byte.
 */
export async function postEach(
  url,
  apiKey,
  { path, status, bodyFor, authorization = `Bearer ${apiKey}`, answerHas = '"id"' },
  { connections, seconds = 600, count = Infinity, nextKey = newKey, onAnswer },
) {
  const { hostname, port } = new URL(url);
  const head = `POST ${path} HTTP/1.1\r\nHost: ${hostname}\r\nAuthorization: ${authorization}\r\nContent-Type: application/json\r\n`;
  const latencies = [];
  const startedAt = performance.now();
  let sent = 0;

  const drive = () =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: hostname, port, noDelay: true }).setEncoding('latin1');
      let askedAt, key;
      let answer = '';
      const ask = () => {
        askedAt = performance.now();
        if (sent >= count || askedAt - startedAt > seconds * 1000)
          return resolve(void socket.end());
        key = nextKey();
        const body = bodyFor(key, sent++);
        socket.write(
          `${head}Idempotency-Key: ${key}\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
          'latin1',
        );
      };
      socket.on('connect', ask).on('error', reject);
      socket.on('data', (text) => {
        answer += text;
        if (!answer.endsWith('}')) return;
        if (!answer.startsWith(`HTTP/1.1 ${status}`) || !answer.includes(answerHas))
          return reject(new Error(answer));
        latencies.push(performance.now() - askedAt);
        onAnswer?.(key, answer.slice(-40));
        answer = '';
        ask();
      });
    });

  await Promise.all(Array.from({ length: connections }, drive));
  return {
    count: latencies.length,
    rate: (latencies.length / (performance.now() - startedAt)) * 1000,
    p50: percentile(latencies, 50),
    p99: percentile(latencies, 99),
  };
}
