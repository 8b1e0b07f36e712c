import { foldLines } from 'nodemailer/lib/mime-funcs';
import { decodeWords } from 'postal-mime';
import { ECHOED_ID_KEY, type ReportingProvider } from '#email/reports';
import { isRecord } from '#platform/validation';
import { holdsReference } from '../reported/references.js';

const FOLD = '\r\n ';
/** A line holds 998 characters (RFC 5322), with the header's name. */
const MAX_VALUE_LINE = 900;
/** No provider's settings go deeper, and writing out thousands of levels would overflow the stack. */
const MAX_JSON_DEPTH = 20;

/** Makes a header's value from ours and the values that the sender gave the same header. */
type Merge = (reference: string, own: string[]) => string;

const ours: Merge = (reference) => reference;

const ECHOED: Record<ReportingProvider, Record<string, Merge>> = {
  ses: {
    'X-SES-MESSAGE-TAGS': (reference, own) =>
      [
        `${ECHOED_ID_KEY}=${reference}`,
        ...own
          .flatMap((value) => value.split(','))
          .map((tag) => tag.trim())
          .filter((tag) => tag && tag.split('=')[0]?.trim() !== ECHOED_ID_KEY),
      ].join(`,${FOLD}`),
    // Tags come back only through a configuration set, and an identity's notifications quote headers.
    'X-Sendonce-Id': ours,
  },
  postmark: { [`X-PM-Metadata-${ECHOED_ID_KEY}`]: ours },
  mailgun: {
    'X-Mailgun-Variables': (reference, own) =>
      asJson({ ...mergedObjects(own), [ECHOED_ID_KEY]: reference }),
  },
  sendgrid: {
    'X-SMTPAPI': (reference, own) => {
      // SendGrid reads only the first.
      const { unique_args: given, ...rest } = mergedObjects(own.slice(0, 1));
      const unique_args = { ...(isRecord(given) && given), [ECHOED_ID_KEY]: reference };
      return asJson({ ...rest, unique_args });
    },
  },
  brevo: {
    // Free text, which comes back whole. A sender's JSON stays JSON.
    'X-Mailin-custom': (reference, own) => {
      const [value] = own.filter((one) => one && !holdsReference(decodeWords(one)));
      if (value === undefined) return reference;
      const object = objectIn(value);
      if (object) return asJson({ ...object, [ECHOED_ID_KEY]: reference });
      return `${foldLines(value, MAX_VALUE_LINE)}${FOLD}${reference}`;
    },
  },
};

export const echoesHeaders = (provider: string | undefined): provider is ReportingProvider =>
  provider !== undefined && provider in ECHOED;

/**
 * The headers that make a provider name the email in its reports, to go before the message, and the
 * message without the sender's own headers of those names. It is copied only if it had any.
 */
export function withEchoedHeaders(
  message: Buffer,
  provider: ReportingProvider,
  reference: string,
  configurationSet?: string,
) {
  const merges = Object.entries(ECHOED[provider]);
  if (configurationSet)
    merges.push(['X-SES-CONFIGURATION-SET', (_, [own]) => own || configurationSet]);

  const bodyStart = message.indexOf('\r\n\r\n') + 2;
  const head = message.toString('latin1', 0, bodyStart);
  let kept = head;
  const lines = merges.map(([name, merge]) => {
    const own: string[] = [];
    // Not the m flag, under which bytes other than LF could also start a line.
    const field = new RegExp(`(?<=^|\\n)${name}[ \\t]*:((?:[^\\r]|\\r\\n[ \\t])*)\\r\\n`, 'gi');
    kept = kept.replace(field, (_, value: string) => {
      own.push(Buffer.from(value.replaceAll('\r\n', ''), 'latin1').toString().trim());
      return '';
    });
    return `${name}: ${merge(reference, own)}\r\n`;
  });
  return {
    headers: Buffer.from(lines.join('')),
    message:
      kept === head
        ? message
        : Buffer.concat([Buffer.from(kept, 'latin1'), message.subarray(bodyStart)]),
  };
}

/** Some clients fold in the middle of a token, so it is read without its spaces if need be. */
function objectIn(value: string): Record<string, unknown> | undefined {
  const decoded = decodeWords(value);
  for (const text of [decoded.replaceAll('\t', ' '), decoded.replace(/\s/g, '')]) {
    try {
      const parsed: unknown = JSON.parse(text);
      if (isRecord(parsed) && !isDeeperThan(MAX_JSON_DEPTH, parsed)) return parsed;
    } catch {
      continue;
    }
  }
  return undefined;
}

const isDeeperThan = (levels: number, value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));

const mergedObjects = (values: string[]) =>
  Object.fromEntries(values.flatMap((value) => Object.entries(objectIn(value) ?? {})));

/** In ASCII, and folded between its tokens, where a space changes nothing. */
function asJson(object: object): string {
  const ascii = (indent?: number) =>
    JSON.stringify(object, null, indent).replace(
      /[\u007f-\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  const compact = ascii();
  if (compact.length <= MAX_VALUE_LINE) return compact;
  const lines = ascii(1).split(/\n */);
  return lines.map((line) => foldLines(line, MAX_VALUE_LINE)).join(FOLD);
}
