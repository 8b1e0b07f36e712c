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

export interface Recipient extends PostalAddress {
  /** Merge fields, by the name a template uses. */
  fields: Record<string, string>;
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
