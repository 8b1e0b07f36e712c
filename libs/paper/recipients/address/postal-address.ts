/** A checked address. It has a name, a company or both; a part that is missing is '' or null. */
export interface PostalAddress {
  name: string;
  company: string | null;
  addressLine1: string;
  addressLine2: string | null;
  city: string;
  state: string | null;
  postalCode: string;
  /** ISO 3166-1 alpha-2. */
  country: string;
}

/** What a merge field holds: from a file, the text that it shows; from JSON, a list or an object too. */
export type FieldValue = string | number | boolean | object;

/** What a field's text stands for. The field prints as shown; filters and conditions use this. */
export type FieldMeaning =
  /** An exact decimal, as "-1250.5". 15% is "0.15". */
  | { number: string }
  /** "2027-03-05" or "2027-03-05T14:30:00", in no time zone. */
  | { date: string }
  | { boolean: boolean }
  /** Why it cannot be read. A letter that uses it as a number, date or condition is refused. */
  | { unclear: string };

export interface Recipient extends PostalAddress {
  /** Merge fields, by the name a template uses. */
  fields: Record<string, FieldValue>;
  /** By field name; left out where there are none. */
  meanings?: Record<string, FieldMeaning>;
}

export const ADDRESS_PARTS = [
  'name',
  'company',
  'addressLine1',
  'addressLine2',
  'city',
  'state',
  'postalCode',
  'country',
] as const;

export type AddressPart = (typeof ADDRESS_PARTS)[number];

/** An address as someone typed it. */
export type RawAddress = Partial<Record<AddressPart, string | null>>;

export const addressOf = (from: PostalAddress): PostalAddress => ({
  name: from.name,
  company: from.company,
  addressLine1: from.addressLine1,
  addressLine2: from.addressLine2,
  city: from.city,
  state: from.state,
  postalCode: from.postalCode,
  country: from.country,
});
