export const ADDRESS_COLUMNS =
  'name, company, address_line1, address_line2, city, state, postal_code, country';

/** The same columns in a JSON record. One JSON value is cheaper to send than an array a column. */
export const ADDRESS_RECORD = `name text, company text, "addressLine1" text, "addressLine2" text,
  city text, state text, "postalCode" text, country text`;

/** The same columns, selected as a `PostalAddress`. */
export const ADDRESS_FIELDS = `name, company, address_line1 AS "addressLine1",
  address_line2 AS "addressLine2", city, state, postal_code AS "postalCode", country`;
