import { countryOf } from './countries.js';
import { EAST_ASIAN } from './person-name.js';
import type { PostalAddress } from './postal-address.js';

const layouts = new Map<string, string[][]>();

/** The lines of an address in its country's order. The country is named if it is not the sender's. */
export function addressLines(address: PostalAddress, fromCountry: string): string[] {
  const domestic = address.country === fromCountry;
  const parts: Record<string, string | null> = {
    '%N': address.name,
    '%O': address.company,
    '%A': address.addressLine1,
    '%B': address.addressLine2,
    '%C': address.city,
    '%S': address.state,
    '%Z': address.postalCode,
  };
  const lines = layoutOf(address.country, domestic, EAST_ASIAN.test(address.addressLine1))
    .map((tokens) => fill(tokens, parts))
    .filter(Boolean);
  if (!domestic) lines.push(countryOf(address.country).name.toUpperCase());
  return lines;
}

/** Tokens alternate between literal text and a part. A separator needs a part on each side. */
function fill(tokens: string[], parts: Record<string, string | null>): string {
  if (tokens.length === 1) return tokens.join('');
  let line = '';
  for (let at = 1; at < tokens.length; at += 2) {
    const value = parts[tokens[at] ?? ''];
    if (value) line += (line || at === 1 ? (tokens[at - 1] ?? '') : '') + value;
  }
  return line;
}

function layoutOf(code: string, domestic: boolean, native: boolean): string[][] {
  const name = `${code} ${String(domestic)} ${String(native)}`;
  let layout = layouts.get(name);
  if (!layout) layouts.set(name, (layout = compile(code, domestic, native)));
  return layout;
}

function compile(code: string, domestic: boolean, native: boolean): string[][] {
  const country = countryOf(code);
  const nativeLayout = native ? country.nativeLayout : undefined;
  let layout = nativeLayout ?? country.layout;
  // DIN 5008 puts the company first; a name above it makes the letter personal.
  if (code === 'DE') layout = layout.replace('%N%n%O', '%O%n%N');
  // A prefix such as `CH-` is for mail from abroad.
  if (domestic) layout = layout.replace(/(?<=%n)[A-Z]{1,2}-%Z/, '%Z');
  // Some layouts count the city as part of the street, or know of no postal code. Neither is dropped.
  if (!layout.includes('%C')) layout = layout.replace('%A', nativeLayout ? '%C%n%A' : '%A%n%C');
  if (!layout.includes('%Z')) layout = layout.replace('%C', '%C %Z');
  return layout
    .replace('%A', '%A%n%B')
    .split('%n')
    .map((line) => line.split(/(%[A-Z])/));
}
