import { headerFault, readMailbox, unfoldEncodedWords, type Mailbox } from '#email/mime';
import { invalid } from '#platform/errors';
import { isRecord, validated } from '#platform/validation';
import type { Tag } from '../email.entity.js';
import type { Priority } from '../priority.js';
import { MAX_HEADERS, MAX_HEADERS_LENGTH } from './limits.js';
import { relayCommandFault } from './relay-commands.js';
import { isEmptyArray, TagDto } from './send-email.dto.js';
import { readPriority } from './send-options.js';

const MAX_TAGS = 75;
const MESSAGE_ID = /^<[!-;=?A-~]{1,500}@[!-;=?A-~]{1,255}>$/;
// Framework adapters pass these on from a message that they built and did not send.
const WRITTEN_ANEW = new Set(['date', 'mime-version', 'content-transfer-encoding']);

/** Clients in several languages send null or "" for a field that they leave out. */
export const isGiven = (value: unknown) => value !== undefined && value !== null && value !== '';

export function readArray(field: string, input: unknown, max: number): unknown[] {
  if (!isGiven(input)) return [];
  if (Array.isArray(input) && input.length <= max) return input;
  throw invalid(field, `${field} must be an array of at most ${max}`);
}

export function readTags(field: string, input: unknown): Tag[] {
  const names = new Set<string>();
  // Resend's Ruby examples give tags as a map.
  const tags = isRecord(input)
    ? Object.entries(input).flatMap(([name, value]) => (value === null ? [] : { name, value }))
    : input;
  return readArray(field, tags, MAX_TAGS).map((each, index) => {
    const path = `${field}[${index}]`;
    const { name, value } = validated(TagDto, each, path);
    // Webhooks carry tags as a map, which would lose one of the two.
    if (names.has(name)) throw invalid(`${path}.name`, `${path}.name repeats ${name}`);
    names.add(name);
    return { name, value };
  });
}

/** The sender's own headers. Those that the email has a field for are set apart. */
export function readHeaders(field: string, input: unknown) {
  if (!isGiven(input) || isEmptyArray(input)) return undefined;
  if (!isRecord(input)) throw invalid(field, `${field} must be an object of names and values`);
  const given = Object.entries(input).filter(([, value]) => value !== null);
  if (given.length > MAX_HEADERS) throw invalid(field, `${field} must hold at most ${MAX_HEADERS}`);

  const headers: [string, string][] = [];
  let messageId: string | undefined;
  let replyTo: Mailbox[] | undefined;
  let returnPath: Mailbox | undefined;
  let priority: Priority | undefined;
  let hasListUnsubscribe = false;
  let length = 0;
  for (const [name, value] of given) {
    const path = `${field}.${name.slice(0, 80).toWellFormed()}`;
    const refusal = (fault: string) => invalid(path, `${path} ${fault}`);
    if (typeof value !== 'string' && typeof value !== 'number') throw refusal('must be a string');
    const text = unfoldEncodedWords(String(value));
    length += text.length;
    if (length > MAX_HEADERS_LENGTH) throw refusal('makes the headers larger than 32 kB in all');
    const lowerName = name.toLowerCase();
    // As for the fields that these stand for, empty means left out.
    if (text === '' && (lowerName === 'message-id' || lowerName === 'reply-to')) continue;
    if (lowerName === 'message-id') {
      if (!MESSAGE_ID.test(text)) throw refusal('must have the form <unique@example.com>');
      messageId = text;
    } else if (lowerName === 'reply-to') {
      replyTo = [readMailbox(path, text)];
    } else if (lowerName === 'return-path') {
      returnPath = text === '' || text === '<>' ? undefined : readMailbox(path, text);
    } else if (lowerName === 'sendonce-priority') {
      priority = readPriority(path, text);
    } else if (!WRITTEN_ANEW.has(lowerName)) {
      const fault = headerFault(name, text) ?? relayCommandFault(lowerName, text);
      if (fault) throw refusal(fault);
      hasListUnsubscribe ||= lowerName === 'list-unsubscribe';
      headers.push([name, text]);
    }
  }
  return {
    headers: Object.fromEntries(headers),
    messageId,
    replyTo,
    returnPath,
    priority,
    hasListUnsubscribe,
  };
}
