import { invalid, isRecord, validated } from '#common';
import { headerFault } from '#mime';
import type { Tag } from '../email.entity.js';
import { TagDto } from './send-email.dto.js';

const MAX_TAGS = 75;
const MAX_HEADERS = 100;
const MAX_HEADERS_LENGTH = 32 * 1024;
const MESSAGE_ID = /^<[!-;=?A-~]{1,500}@[!-;=?A-~]{1,255}>$/;

/** Clients in several languages send null or "" for a field that they leave out. */
export const isGiven = (value: unknown) => value !== undefined && value !== null && value !== '';

export function readArray(field: string, input: unknown, max: number): unknown[] {
  if (!isGiven(input)) return [];
  if (Array.isArray(input) && input.length <= max) return input;
  throw invalid(field, `${field} must be an array of at most ${max}`);
}

export function readTags(field: string, input: unknown): Tag[] {
  const names = new Set<string>();
  return readArray(field, input, MAX_TAGS).map((each, index) => {
    const path = `${field}[${index}]`;
    const { name, value } = validated(TagDto, each, path);
    // Webhooks carry tags as a map, which would lose one of the two.
    if (names.has(name)) throw invalid(`${path}.name`, `${path}.name repeats ${name}`);
    names.add(name);
    return { name, value };
  });
}

/** The sender's own headers. A Message-ID among them is set apart, as it replaces ours. */
export function readHeaders(field: string, input: unknown) {
  if (!isRecord(input)) throw invalid(field, `${field} must be an object of names and values`);
  const given = Object.entries(input).filter(([, value]) => value !== null);
  if (given.length > MAX_HEADERS) throw invalid(field, `${field} must hold at most ${MAX_HEADERS}`);

  const headers: [string, string][] = [];
  let messageId: string | undefined;
  let length = 0;
  for (const [name, value] of given) {
    const path = `${field}.${name.slice(0, 80).toWellFormed()}`;
    const refusal = (fault: string) => invalid(path, `${path} ${fault}`);
    if (typeof value !== 'string' && typeof value !== 'number') throw refusal('must be a string');
    const text = String(value);
    length += text.length;
    if (length > MAX_HEADERS_LENGTH) throw refusal('makes the headers larger than 32 kB in all');
    if (name.toLowerCase() === 'message-id') {
      if (!MESSAGE_ID.test(text)) throw refusal('must have the form <unique@example.com>');
      messageId = text;
      continue;
    }
    const fault = headerFault(name, text);
    if (fault) throw refusal(fault);
    headers.push([name, text]);
  }
  return { headers: Object.fromEntries(headers), messageId };
}
