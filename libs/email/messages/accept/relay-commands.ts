import { decodeWords } from 'postal-mime';
import { decodeEncodedWords } from '#email/mime';

// Recipients that a relay adds are past the quota and the suppression list. Every relay's headers
// are checked, as which relay will take the email is not known when it is accepted.

/** Mandrill's. */
const ADDRESS_HEADERS = ['x-mc-bccaddress'];

/** SendGrid's, SparkPost's and Brevo's JSON headers, with the keys that name recipients. */
const JSON_HEADERS = new Map([
  ['x-smtpapi', ['to', 'cc', 'bcc', 'filters.bcc', 'filters.forwardspam']],
  ['x-msys-api', ['cc', 'bcc', 'archive']],
  ['x-sib-api', ['to', 'cc', 'bcc', 'messageversions']],
]);

export const RELAY_COMMAND_HEADERS = [...ADDRESS_HEADERS, ...JSON_HEADERS.keys()];

const ADVICE = "name every recipient in the email's own fields, or in its SMTP envelope";
// A bracket, or a string with the colon that makes it a key and the empty list that makes it harmless.
const JSON_TOKEN = /[{}[\]]|"((?:[^"\\]|\\.)*)"?\s*(:\s*(\[\s*\])?)?/gs;

/** Why this header may not be passed on, if it would have a relay send to more people. */
export function relayCommandFault(lowerName: string, value: string): string | undefined {
  if (ADDRESS_HEADERS.includes(lowerName) && value.trim()) {
    return `tells the relay to add a recipient: ${ADVICE}`;
  }
  const forbidden = JSON_HEADERS.get(lowerName);
  if (!forbidden || !value.trim()) return undefined;

  // Relays differ on whether they decode encoded words, and on whether unfolding leaves a space.
  const decoded = decodeWords(value);
  const readings = [value, decoded, decodeEncodedWords(value)];
  for (const reading of readings.flatMap((text) => [text, withoutSpaces(text)])) {
    const key = keysIn(reading).find((path) => forbidden.includes(path));
    if (key) return `tells the relay to add recipients, with "${key}": ${ADVICE}`;
  }
  // A lenient parser might find recipients in text that is nearly JSON.
  return isJsonObject(withoutSpaces(decoded)) ? undefined : 'must be a JSON object';
}

const withoutSpaces = (text: string) => text.replace(/\s+/g, '');

/** Keys of the top two levels, as `a` and `a.b`. JSON.parse would hide the first of a repeated key. */
function keysIn(json: string): string[] {
  const paths: string[] = [];
  let depth = 0;
  let parent = '';
  for (const [token, text = '', colon, emptyList] of json.matchAll(JSON_TOKEN)) {
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    else if (colon && !emptyList && depth <= 2) {
      const key = unescaped(text).normalize('NFKC').toLowerCase();
      if (depth === 1) parent = key.slice(0, 100);
      paths.push(depth === 1 ? key : `${parent}.${key}`);
    }
  }
  return paths;
}

const unescaped = (text: string) =>
  text.replace(/\\u([\da-f]{4})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));

function isJsonObject(text: string): boolean {
  try {
    JSON.parse(text);
    return text.startsWith('{');
  } catch {
    return false;
  }
}
