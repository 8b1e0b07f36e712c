import { MAX_COLUMNS, squash, wordsOf } from '#paper/tables';
import { headerNamed, isOneOf, STREET_ROLES, type HeaderName } from './header-names.js';

export interface Meaning extends HeaderName {
  /** Whose address, or which of theirs, such as `owner` or `billing`; '' if it does not say. */
  group: string;
}

const MAX_HEADER_LENGTH = 80;
const words = (list: string) => new Set(list.split(/\s+/));

/** Words that make a header about something else: `Email Address`, `Unit Price`, `Address Type`. */
const OTHER_SUBJECTS =
  words(`email mailadresse emailadresse courriel correo ip ipv4 ipv6 mac web website
  url wallet phone telephone tel telefon telefono mobile cell fax id uuid ref reference sku amount total
  price cost fee rate balance tax discount currency quantity qty count size weight betrag preis montant
  prix importe precio date datum fecha time year birth dob status type label method verified valid
  validated check checked avs latitude longitude lat lng order invoice product item lineitem plan
  event campaign category segment package coupon promo offer tracking sales source quality bad years
  updated changed membership tier ticket carrier adressnummer adressnr kundennummer bestellnummer rechnungsnummer artikel produkt`);
/** Words of ordinary columns that, unlike those above, may also say whose an address is. */
const RECORD_WORDS =
  words(`customer client account member contact job units po gender age kunde kunden
  klant cliente`);
/** Their values are proper names, which often end as a building's does: `Bob Green`, `High Court`. */
const NAMED_THINGS =
  words(`spouse partner child parent guardian manager agent rep representative advisor teacher
  doctor provider attorney employer school church club team court branch store venue brand fund appeal`);
const FREE_TEXT =
  words(`note notes comment comments remark remarks memo description message subject tags
  instructions bemerkung bemerkungen notiz notizen kommentar remarque remarques commentaire notas
  observaciones opmerking opmerkingen 備考`);

/** The first of each stands for the rest. Each says where a person lives, works or gets mail. */
const PLACE_GROUPS = `mailing mail postal po post correspondence korrespondenz, billing bill invoice
  rechnung rechnungs facturation facturacion factuur, shipping ship delivery liefer lieferung livraison
  envio, business work office company geschaftlich, home residence residential privat, other, default,
  primary, physical sa, property site situs, card`;
/** Each says who the person is. */
const PERSON_GROUPS =
  words(`contact customer client recipient donor member owner tenant patient buyer
  vendor supplier employee`);

const GROUP_ALIASES = new Map([
  ...PLACE_GROUPS.split(',').flatMap((group) => {
    const aliases = group.trim().split(/\s+/);
    return aliases.map((alias) => [alias, aliases[0] ?? alias] as const);
  }),
  ...[...PERSON_GROUPS].map((group) => [group, group] as const),
]);
const FILLERS = words('address addr adresse adres direccion to s de of the');
const ALIASES = [...GROUP_ALIASES.keys()].filter((alias) => alias.length > 2);
/** For headers in one word, such as `MAILADDR1` and `Lieferadresse`. */
const GROUP_AT_START = new RegExp(
  `^(${ALIASES.sort((a, b) => b.length - a.length).join('|')})(?:to)?(.+)$`,
);

export const isKnownGroup = (group: string) => GROUP_ALIASES.has(group);
export const isPersonGroup = (group: string) => PERSON_GROUPS.has(group);

export const wordsOfHeader = (header: string) =>
  wordsOf(
    header
      .slice(0, MAX_HEADER_LENGTH)
      .replace(/\be-?mail/gi, 'email')
      .replace(/(?<=\p{Ll})(?=[\p{Lu}\d])|(?<=\p{Lu})(?=\p{Lu}\p{Ll}|\d)/gu, ' '),
  );

export const isAboutSomethingElse = (header: string) =>
  wordsOfHeader(header).some((word) => OTHER_SUBJECTS.has(word)) ||
  // Outlook's room within an office.
  squash(header) === 'officelocation';

export const isAboutTheRecord = (header: string) =>
  wordsOfHeader(header).some((word) => RECORD_WORDS.has(word));

export const namesPeopleOrFirms = (header: string) =>
  wordsOfHeader(header).some((word) => NAMED_THINGS.has(word));

export const isFreeText = (header: string) =>
  wordsOfHeader(header).some((word) => FREE_TEXT.has(word));

/**
 * What each header says. Any words may name a group, as in `Guardian City`, but unfamiliar ones count
 * only if they also head a street: `Birth City` and `Kansas City` do not.
 */
export function meaningsOf(headers: string[]): (Meaning | undefined)[] {
  const meanings = headers.slice(0, MAX_COLUMNS).map(meaningOf);
  const groups = new Set(
    meanings.map((one) => (one && isOneOf(STREET_ROLES, one.role) ? one.group : '')),
  );
  const hasSecondCity = meanings.some((one) => one?.group === '#2' && one.role === 'city');
  return meanings.map((one) => {
    if (!one) return undefined;
    const { group, role } = one;
    // Beside `City 2`, `Address 2` is not a second line.
    if (role === 'addressLine2' && !group && hasSecondCity)
      return { ...one, role: 'addressLine1', group: '#2' };
    if (role === 'nameLine' && hasSecondCity) return { ...one, role: 'name', group: '#2' };
    return !group || isKnownGroup(group) || groups.has(group) || /#\d$/.test(group)
      ? one
      : undefined;
  });
}

function meaningOf(header: string): Meaning | undefined {
  // `Co.` may be a company or a county, and squashes to the same as `C/O`.
  if (header.length > MAX_HEADER_LENGTH || /^co\.?$/i.test(header)) return undefined;
  // The Czech house number squashes to the same as `CP`, a postal code.
  if (/^č\.? ?p\.?$/i.test(header))
    return { role: 'houseNumber', rank: 0, vague: false, group: '' };
  const all = wordsOfHeader(header).filter((word) => word !== 'optional' && word !== 'required');
  const squashed = all.join('');
  const plain = headerNamed(squashed) ?? firstAlternative(header);
  if (plain) return { ...plain, group: '' };

  // QuickBooks gives the lines of a label, from the name to the city, as `Bill to 1` to `Bill to 5`.
  const label = /^(bill|ship)(?:to|from)[1-5]$/.exec(squashed)?.[1];
  if (label) return { role: 'labelLine', rank: 0, vague: false, group: groupOf([label]) };

  // `City 2` is the city of a second address.
  const [, unnumbered = '', number] = /^(.+)(\d)$/.exec(squashed) ?? [];
  const place = headerNamed(unnumbered);
  if (place && ['city', 'state', 'postalCode', 'country'].includes(place.role))
    return { ...place, group: number === '1' ? '' : `#${number ?? ''}` };

  // Google and Dynamics number a contact's addresses: `Address 2 - Street`.
  const numbered = /^address\d\D/.test(squashed) && qualified(all.slice(2), all.slice(0, 2));
  if (numbered) return numbered;

  // Outlook's translations put the line's number last: `Straße privat 2`.
  const isLine = all.length === 3 && /^[23]$/.test(all[2] ?? '');
  const line = isLine && qualified([all[0] ?? '', all[2] ?? ''], [all[1] ?? '']);
  if (line && line.role.startsWith('addressLine')) return line;

  for (let length = all.length - 1; length > 0; length--) {
    // `Last Contact` is not a contact's last name.
    const mayLead = length > 1 || !['first', 'last'].includes(all[0] ?? '');
    const found =
      qualified(all.slice(-length), all.slice(0, -length)) ??
      (mayLead ? qualified(all.slice(0, length), all.slice(length)) : undefined);
    if (found) return found;
  }
  const [, group, rest = ''] = GROUP_AT_START.exec(squashed) ?? [];
  return group ? qualified([rest], [group]) : undefined;
}

/** `State/Province/Region/County` is a state, but `Street/City` is neither one. */
function firstAlternative(header: string): HeaderName | undefined {
  const [first, ...others] = header.split('/').map((name) => headerNamed(squash(name)));
  if (others.length === 0) return undefined;
  const joinsParts = others.some((other) => other?.role === 'city' || other?.role === 'postalCode');
  return joinsParts || isAboutSomethingElse(header) ? undefined : first;
}

function qualified(part: string[], qualifier: string[]): Meaning | undefined {
  const name = headerNamed(part.join(''));
  if (!name) return undefined;
  const group = groupOf(qualifier);
  if (!isKnownGroup(group) && qualifier.some((w) => OTHER_SUBJECTS.has(w) || FREE_TEXT.has(w)))
    return undefined;
  // `Customer Number` is not a house's, and `Business Owner` and `Billing Contact` are no addressees.
  if (name.rank > 0 && (name.role === 'houseNumber' || name.role === 'name')) return undefined;
  if (name.role === 'name' && group === 'property')
    return { role: 'building', rank: 0, vague: true, group };
  return { ...name, group };
}

function groupOf(qualifier: string[]): string {
  const group = qualifier
    .filter((word) => !FILLERS.has(word))
    .join(' ')
    .replace(/^order (?=bill|ship|deliv)/, '');

  if (/^\d$/.test(group)) return group === '1' ? '' : `address ${group}`;
  return GROUP_ALIASES.get(group) ?? group;
}
