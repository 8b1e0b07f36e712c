import { squash, type Row } from '#paper/tables';
import type { AddressRules, Fault } from '../address/check-address.js';
import { findCountry } from '../address/countries.js';
import type { RawAddress } from '../address/postal-address.js';
import { cellValue } from '../fields/cell-values.js';
import { assertComplete, assignRoles, type RoleColumns } from './assign-roles.js';
import { claimName, fieldNameOfHeader, RESERVED_NAMES } from './field-names.js';
import type { HeadedTable } from './find-header.js';
import { isFooter } from './footers.js';
import type { Role } from './header-names.js';
import { splitCityStateZip, splitFullAddress } from './joined-address.js';
import { assignmentsOf, type Mapping } from './mapping.js';
import { outcomeOf, type Outcome } from './outcome.js';

export interface ColumnUse {
  header: string;
  /** The part of the address that it gave. */
  part: Role | null;
  /** The merge field that it became. */
  field: string | null;
}

/** A letter's greeting needs these by themselves too. */
const ALSO_FIELDS: Partial<Record<Role, string>> = {
  firstName: 'first_name',
  middleName: 'middle_name',
  lastName: 'last_name',
  nameSuffix: 'suffix',
};
const NUMBER_BEFORE_STREET = new Set('US CA GB IE FR LU AU NZ ZA IN SG MY PH HK IL'.split(' '));

/** Reads the rows under one header. */
export class RowReader {
  readonly columns: ColumnUse[];
  private readonly roles: RoleColumns;
  private readonly fields: [column: number, name: string][];
  private warnedOfEncoding = false;

  constructor(
    private readonly file: HeadedTable,
    mapping: Mapping,
    private readonly rules: AddressRules,
  ) {
    const given = assignmentsOf(mapping, file.headers);
    this.roles = assignRoles(file, given);
    assertComplete(this.roles, file.headers, rules.defaultCountry, !rules.nameless);

    const parts = new Map(
      Object.entries(this.roles).map(([role, column]) => [column, role as Role]),
    );
    const taken = new Set(RESERVED_NAMES);
    const chosen = new Map(
      [...given.fieldNames].map(([column, name]) => [column, name && claimName(name, taken)]),
    );
    this.columns = file.headers.map((header, column) => {
      const part = parts.get(column) ?? null;
      if (chosen.has(column)) return { header, part, field: chosen.get(column) || null };
      const name = part ? ALSO_FIELDS[part] : fieldNameOfHeader(header) || `column_${column + 1}`;
      return { header, part, field: name ? claimName(name, taken) : null };
    });
    this.fields = this.columns.flatMap(({ field }, column) => (field ? [[column, field]] : []));
  }

  read({ number, cells }: Row): Outcome {
    const fields: Record<string, string> = {};
    for (const [column, name] of this.fields) fields[name] = cellValue(cells[column]);
    const address = this.slipped(cells) ?? this.addressIn(cells);
    const outcome = outcomeOf(number, address, fields, this.rules);

    if ('recipient' in outcome && this.file.table.encodingGuessed) {
      outcome.warning ??= this.encodingWarning(cells);
    }
    if (!this.isHeader(cells) && !('fault' in outcome && this.isSummary(cells))) {
      return 'fault' in outcome ? { ...outcome, cells } : outcome;
    }
    return { row: number, ignored: true };
  }

  /** Quotes the first accented cell, since a person sees at a glance if the guess was wrong. */
  private encodingWarning(cells: string[]): Fault | undefined {
    const cell = this.warnedOfEncoding ? undefined : cells.find((text) => /\P{ASCII}/u.test(text));
    if (!cell) return undefined;
    this.warnedOfEncoding = true;
    const message = `encoding was guessed to be Windows-1252, as the file is not Unicode. If "${cell.slice(0, 100)}" is misspelt, save the file as CSV UTF-8 or give encoding`;
    return { field: 'encoding', message };
  }

  private slipped(cells: string[]): Fault | undefined {
    const { headers, table } = this.file;
    if (cells.length <= headers.length || table.sheet !== undefined) return undefined;
    const message = `row has ${cells.length} cells under ${headers.length} headers: a value that holds the separator must be in quotes`;
    return { field: 'row', message };
  }

  private addressIn(cells: string[]): RawAddress | Fault {
    const { roles } = this;
    const at = (column: number | undefined) =>
      column === undefined ? '' : cellValue(cells[column]);
    const [zip, zip4] = [at(roles.postalCode), at(roles.zip4)];
    const country = at(roles.country);
    const inParts = joined(' ', at(roles.firstName), at(roles.middleName), at(roles.lastName));
    const address = {
      name: at(roles.name) || (inParts && joined(' ', inParts, at(roles.nameSuffix))),
      company: at(roles.company),
      addressLine1: this.street(at(roles.addressLine1), at(roles.houseNumber), country),
      addressLine2: joined('\n', at(roles.addressLine2), at(roles.addressLine3)),
      city: at(roles.city),
      state: at(roles.state),
      postalCode: withPlusFour(zip, zip4),
      country,
    };

    const whole = at(roles.fullAddress);
    const place = whole || (address.city ? '' : at(roles.cityStateZip));
    if (!place) return address;
    const parts = whole ? splitFullAddress(whole) : splitCityStateZip(place);
    if (parts) return { ...address, ...parts };
    const field = whole ? 'addressLine1' : 'city';
    return {
      field,
      message: `${field} does not end like "Norwich, VT 05055": give each part its own column`,
    };
  }

  private street(street: string, number: string, country: string): string {
    if (!number || !street || ` ${street} `.includes(` ${number} `)) return street;
    const code = (country && findCountry(country)?.code) || this.rules.defaultCountry;
    return NUMBER_BEFORE_STREET.has(code) ? `${number} ${street}` : `${street} ${number}`;
  }

  /** Exports that were joined together repeat it. */
  private isHeader(cells: string[]): boolean {
    const { headers, headerRow } = this.file;
    const column = this.roles.addressLine1 ?? this.roles.fullAddress ?? 0;
    if (headerRow === 0 || cells[column]?.trim().length !== headers[column]?.length) return false;
    return cells.every((cell, index) => squash(cell) === squash(headers[index] ?? ''));
  }

  private isSummary(cells: string[]): boolean {
    return isFooter(cells, (column) => !!this.columns[column]?.part);
  }
}

const joined = (separator: string, ...parts: string[]) => parts.filter(Boolean).join(separator);

function withPlusFour(zip: string, zip4: string): string {
  if (!zip4) return zip;
  return /^\d{3,5}$/.test(zip) && /^\d{1,4}$/.test(zip4)
    ? `${zip}-${zip4.padStart(4, '0')}`
    : zip || zip4;
}
