import { squash } from '#paper/tables';
import { findCountry, type Country, type State } from './countries.js';

/** Squashed: the abbreviations that came before postal codes, and two longer names. */
const US_STATE_ALIASES = new Map(
  `AL ala, AZ ariz, AR ark, CA cal calif, CO colo, CT conn, DE del, DC washingtondc, FL fla, IL ill,
   IN ind, KS kan kans, MA mass, MI mich, MN minn, MS miss, MT mont, NE neb nebr, NV nev, NM nmex,
   ND ndak, OK okla, OR ore oreg, PA penn penna, SD sdak, TN tenn, TX tex, VI usvirginislands usvi,
   WA wash, WV wva, WI wis wisc, WY wyo`
    .split(',')
    .flatMap((group) => {
      const [code = '', ...aliases] = group.trim().split(' ');
      return aliases.map((alias) => [alias, code] as const);
    }),
);

/** Drop-down lists say it twice: `TX - Texas`, `United States (US)`. The two must agree. */
function saidOnceOrTwice<Place>(typed: string, find: (name: string) => Place | undefined) {
  const whole = find(typed);
  if (whole) return whole;
  const [, first, second] = /^(.+?)(?: - | \()(.+?)\)?$/.exec(typed) ?? [];
  return first && second && find(first) === find(second) ? find(first) : undefined;
}

export const countryNamed = (typed: string) => saidOnceOrTwice(typed, findCountry);

/** `US-VT` or `JP-13`, which some shops write as `JP13`. */
export const isIsoCode = (state: string, country: string) =>
  state.startsWith(country) && /^..(-\w{1,3}|\d{1,3})$/.test(state);

export function stateNamed(typed: string, { code, states }: Country): State | undefined {
  return (
    states.get(typed) ??
    saidOnceOrTwice(typed, (text) => {
      const name = squash(isIsoCode(text, code) ? text.slice(2) : text);
      return states.get((code === 'US' ? US_STATE_ALIASES.get(name) : undefined) ?? name);
    })
  );
}
