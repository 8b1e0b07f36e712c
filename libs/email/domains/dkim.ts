import { createHash, generateKeyPair, randomBytes, type KeyObject } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { signRsa } from './rsa.js';

export interface DkimKey {
  domain: string;
  selector: string;
  privateKey: KeyObject;
}

// What a reader sees or acts on. RFC 8058 requires both unsubscribe headers to be signed.
const SIGNED_HEADERS = [
  'from',
  'sender',
  'reply-to',
  'to',
  'cc',
  'subject',
  'date',
  'message-id',
  'in-reply-to',
  'references',
  'mime-version',
  'content-type',
  'content-transfer-encoding',
  'list-id',
  'list-unsubscribe',
  'list-unsubscribe-post',
];
// Naming a header once more than it occurs breaks the signature if another is added on the way.
const SEALED_HEADERS = ['from', 'to', 'cc', 'reply-to', 'subject'];

const HASHED_AT_ONCE = 1024 * 1024;

export async function newDkimKey() {
  const { publicKey, privateKey } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
  });
  return {
    // Its own selector, so that two installations can both sign for one domain.
    selector: `sendonce-${randomBytes(4).toString('hex')}`,
    publicKey: publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
    privateKey: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

/**
 * The RFC 6376 header (rsa-sha256, relaxed/simple) to put before a message whose lines all end in CRLF.
 * nodemailer's signer does the RSA and the body on the event loop; here neither holds it up.
 * `unsignedHeaders` are the lower-case names of those that the relay will replace.
 */
export async function signatureFor(
  message: Buffer,
  key: DkimKey,
  unsignedHeaders: string[],
): Promise<Buffer> {
  const headEnd = message.indexOf('\r\n\r\n');
  const fields = message
    .toString('latin1', 0, headEnd)
    .split(/\r\n(?![ \t])/)
    .map(relaxed)
    .reverse();
  const isSigned = (name: string) => !unsignedHeaders.includes(name);
  const covered = SIGNED_HEADERS.filter(isSigned).flatMap((name) =>
    fields.filter((field) => field.startsWith(`${name}:`)),
  );
  const names = [
    ...covered.map((field) => field.slice(0, field.indexOf(':'))),
    ...SEALED_HEADERS.filter(isSigned),
  ];
  const bodyHash = await hashOf(simpleBody(message, headEnd + 4));

  const header = [
    'DKIM-Signature: v=1; a=rsa-sha256; c=relaxed/simple;',
    `d=${key.domain}; s=${key.selector};`,
    `h=${names.join(':')};`,
    `bh=${bodyHash};`,
    'b=',
  ].join('\r\n ');
  const input = [...covered, relaxed(header)].join('\r\n');
  const signature = await signRsa(key.domain, input, key.privateKey);
  const folded = signature.replace(/.{1,72}/g, '$&\r\n ').trimEnd();
  return Buffer.from(`${header}${folded}\r\n`);
}

/** In slices: WebCrypto would hash off the thread, but copies its input first. */
async function hashOf(bytes: Buffer): Promise<string> {
  const hash = createHash('sha256');
  for (let at = 0; at < bytes.length; at += HASHED_AT_ONCE) {
    if (at > 0) await nextTurn();
    hash.update(bytes.subarray(at, at + HASHED_AT_ONCE));
  }
  return hash.digest('base64');
}

function relaxed(field: string): string {
  const colon = field.indexOf(':');
  const value = field
    .slice(colon + 1)
    .replace(/[ \t\r\n]+/g, ' ')
    .replace(/^ | $/g, '');
  return `${field.slice(0, colon).trimEnd().toLowerCase()}:${value}`;
}

/** The body less its trailing empty lines. An empty body counts as one line end. */
function simpleBody(message: Buffer, start: number) {
  let end = message.length;
  while (end - 2 >= start && message[end - 3] === 0x0a) end -= 2;
  return end > start ? message.subarray(start, end) : Buffer.from('\r\n');
}
