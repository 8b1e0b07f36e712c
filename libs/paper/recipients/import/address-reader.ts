import { squash } from '#paper/tables';
import type { Fault } from '../address/check-address.js';
import { holds, joined, personName } from '../address/person-name.js';
import { countryNamed } from '../address/place-names.js';
import type { RawAddress } from '../address/postal-address.js';
import { isBareNumber, isCareOf, isHonorific } from '../address/recognise-text.js';
import { plainLines, streetLines } from '../address/street-lines.js';
import type { RoleColumns } from './assign-roles.js';
import { isPremises, mostly, type Candidate } from './candidates.js';
import { PERSON_ROLES, PREMISES_ROLES, type Role } from './header-names.js';
import { splitCityStateZip, splitFullAddress } from './joined-address.js';

/** The text in a row's column; '' for a placeholder such as `NULL`. */
export type CellText = (column: number) => string;

interface Addressee {
  name: string;
  company: string;
}

const GREETING = /^(dear|hi|hello|sehr|liebe|hallo|cher|chère|geachte|beste|estimad)/i;

/** Puts one address together from its columns. */
export class AddressReader {
  /** Columns that hold honorifics, so that a rare one in them is printed too. */
  private readonly honorifics: Candidate[];
  /** `roles` again: each row asks for some thirty, and a map answers faster for those it lacks. */
  private readonly columns: Map<string, Candidate[]>;
  /** Most files have only one or two lines for the street, with no pieces to put in order. */
  private readonly isInLines: boolean;
  /** Likewise, most have a whole name. */
  private readonly isNameWhole: boolean;

  constructor(
    readonly roles: RoleColumns,
    private readonly defaultCountry: string,
  ) {
    this.columns = new Map(Object.entries(roles));
    const hasOnly = (kind: readonly Role[], ...some: Role[]) =>
      kind.every((role) => some.includes(role) || !roles[role]);
    this.isInLines = hasOnly([...PREMISES_ROLES, 'nameLine'], 'addressLine2');
    this.isNameWhole = hasOnly(PERSON_ROLES, 'name', 'company') && !roles.labelLine;
    this.honorifics = (roles.nameTitle ?? []).filter(
      ({ vague, values }) => !vague || (values.length > 0 && mostly(values, isHonorific)),
    );
  }

  read(textAt: CellText): RawAddress | Fault {
    const at = (role: Role, separator = ' ') => {
      const columns = this.columns.get(role);
      if (!columns) return '';
      let text = '';
      for (const column of columns) {
        const value = this.printed(column, textAt(column.column));
        if (value) text = text ? text + separator + value : value;
      }
      return text;
    };
    const place = this.placeIn(at);
    if ('message' in place) return place;
    const country = this.countryCode(place.country);

    let addressee = this.addresseeIn(at, country);
    let street = place.addressLine1 ?? at('addressLine1');
    if (this.roles.labelLine) {
      [addressee, street] = splitLabel(street, addressee);
      if (!addressee.name && !addressee.company) addressee.name = at('name');
    }
    if (this.isInLines) {
      const [addressLine1, addressLine2] = plainLines(street, [at('addressLine2')]);
      return Object.assign(place, addressee, { addressLine1, addressLine2 });
    }
    const attention = at('attention');
    const isForAddressee = !addressee.name || (!!attention && holds(addressee.name, attention));
    const locality = at('locality', ', ');
    const [second, further] = [at('addressLine2'), at('addressLine3', '\n')];

    const [addressLine1, addressLine2] = streetLines(
      {
        nameLines: at('nameLine', ', '),
        attention: isForAddressee ? '' : attention,
        careOf: at('careOf'),
        flat: at('flat', ', '),
        building: at('building', ', '),
        number: at('houseNumber'),
        numberSuffix: at('houseNumberSuffix'),
        prefix: at('streetPrefix'),
        street,
        type: at('streetType'),
        suffix: at('streetSuffix'),
        lines: further ? [...new Set([second, ...further.split('\n')])] : [second],
        poBox: at('poBox'),
        locality: locality && squash(locality) === squash(place.city ?? '') ? '' : locality,
      },
      country,
    );
    const name = addressee.name || attention;
    return Object.assign(place, { name, company: addressee.company, addressLine1, addressLine2 });
  }

  private countryCode(typed?: string | null): string {
    return (typed && countryNamed(typed)?.code) || this.defaultCountry;
  }

  private printed(column: Candidate, typed: string): string {
    const { role, label = role === 'poBox' ? 'PO Box' : undefined } = column;
    // A number that passed through a column of decimals comes back as `12.0`.
    const value =
      typed.endsWith('.0') && isPremises(column) ? typed.replace(/^(\d+)\.0$/, '$1') : typed;
    if (!value) return '';
    if (role === 'nameTitle') {
      const isTitle = this.honorifics.includes(column) ? !GREETING.test(value) : isHonorific(value);
      return isTitle ? value : '';
    }
    if (!label) return value;
    if (/^\d+(st|nd|rd|th|er|e|ème|\.)$/i.test(value)) return `${value} ${label}`;
    return isBareNumber(value) || /^\d[\d ]*$/.test(value) ? `${label} ${value}` : value;
  }

  /** The city, state, postal code and country, with the street if it shares their cell. */
  private placeIn(at: (role: Role, separator?: string) => string): RawAddress | Fault {
    const country = at('country');
    const code = this.countryCode(country);
    const place = {
      city: at('city'),
      // A US county is no part of an address, but an Irish one stands where a state would.
      state: at('state') || (code === 'US' ? '' : at('county')),
      postalCode: withPlusFour(at('postalCode'), at('zip4')),
      country,
    };
    const whole = at('fullAddress') || at('labelLine', '\n');
    const text = whole || (place.city ? '' : at('cityStateZip'));
    if (!text) return place;
    const parts = whole ? splitFullAddress(whole, code) : splitCityStateZip(text, code);
    if (parts) return { ...place, ...parts };
    if (whole && place.city) return { ...place, addressLine1: whole };
    const field = whole ? 'addressLine1' : 'city';
    const message = `${field} does not end with a city and its postal code, like "Norwich, VT 05055": give each part its own column`;
    return { field, message };
  }

  private addresseeIn(at: (role: Role) => string, country: string): Addressee {
    if (this.isNameWhole) return { name: at('name'), company: at('company') };
    const [first, last, either] = [at('firstName'), at('lastName'), at('nameOrCompany')];
    const isFirm =
      !!either &&
      !!(first || last) &&
      !(holds(either, first || last) && holds(either, last || first));
    const name = personName(
      {
        // Beside a label, `Customer` is a key such as `Lee, Ann:Roof`.
        whole: this.roles.labelLine ? '' : at('name') || (isFirm ? '' : either),
        title: at('nameTitle'),
        initials: at('nameInitials'),
        first,
        middle: at('middleName'),
        particle: at('nameParticle'),
        last: joined(' ', last, at('secondLastName')),
        suffix: at('nameSuffix'),
      },
      country,
    );
    return { name, company: at('company') || (isFirm ? either : '') };
  }
}

/** A label begins with whom it is for. The other columns tell the name from the company. */
function splitLabel(label: string, known: Addressee): [Addressee, string] {
  const lines = label.split('\n');
  const names = (line: string, whom: string) => {
    const [one, other] = [line, whom].map((text) => text.split(/[\s,]+/).map(squash));
    return !!whom && !!one?.every((word) => other?.includes(word));
  };
  const isHeading = (line: string) =>
    names(line, known.company) || names(line, known.name) || !(/\d/.test(line) || isCareOf(line));
  const count = lines.findIndex((line, at) => at === lines.length - 1 || !isHeading(line));
  const headings = lines.splice(0, count);
  if (headings.length === 0) return [known, label];

  const take = (test: (line: string) => boolean) => {
    const at = headings.findIndex(test);
    return at === -1 ? '' : headings.splice(at, 1).join('');
  };
  // A line that was cut at its comma, as `Acme, Inc.` is, matches piece by piece.
  const takeAll = (whom: string) => {
    let found = false;
    while (take((line) => names(line, whom))) found = true;
    return found ? whom : '';
  };
  const company = takeAll(known.company);
  const name = takeAll(known.name) || take(() => true) || known.name;
  return [{ name, company: company || take(() => true) }, [...headings, ...lines].join('\n')];
}

function withPlusFour(zip: string, zip4: string): string {
  if (!zip4) return zip;
  return /^\d{3,5}$/.test(zip) && /^\d{1,4}$/.test(zip4)
    ? `${zip}-${zip4.padStart(4, '0')}`
    : zip || zip4;
}
