import { squash } from '#paper/tables';
import { ADDRESS_PARTS } from '../address/postal-address.js';

/** What a column can be: a part of an address, or a piece of one. */
export const ROLES = [
  ...ADDRESS_PARTS,
  'firstName',
  'middleName',
  'lastName',
  'nameSuffix',
  'houseNumber',
  'addressLine3',
  'zip4',
  'cityStateZip',
  'fullAddress',
] as const;

export type Role = (typeof ROLES)[number];

export interface Meaning {
  role: Role;
  /** Which of a contact's addresses it belongs to, such as `billing`; '' if it does not say. */
  group: string;
  /** It counts only if no better column has the role. */
  weak: boolean;
}

// Squashed, as `squash` gives them. Those after the bar are weak.
const NAMES: Record<Role, string> = {
  name: `name fullname recipient recipientname addressee contactname customername clientname donorname
    membername empfanger empfaenger vollstandigername nom nomcomplet destinataire nombre nombrecompleto
    nombreyapellidos destinatario nome naam | contact customer client displayname attention attn
    contactperson ansprechpartner owner ownername names`,
  firstName: `firstname first fname givenname forename vorname prenom nombredepila voornaam`,
  middleName: `middlename middleinitial additionalname | mi middle`,
  lastName: `lastname last lname surname familyname nachname familienname nomdefamille apellido
    apellidos cognome achternaam`,
  nameSuffix: `namesuffix generationalsuffix | suffix`,
  company: `company companyname organization organisation organizationname organisationname businessname
    organization1name firma firmenname unternehmen societe entreprise raisonsociale empresa compania
    razonsocial azienda bedrijf | accountname associatedcompany business firm org`,
  addressLine1: `address address1 addressline addressline1 addr addr1 add1 line1 street street1 streetline1
    streetname streetaddress streetaddress1 streetaddressline1 deliveryaddress strasse str anschrift adresse
    adresse1 adresszeile1 strassenr strassehausnr strassehausnummer strasseundhausnummer strasseundnr rue voie
    adresseligne1 direccion direccion1 domicilio calle indirizzo via adres straat endereco`,
  houseNumber: `housenumber houseno streetnumber streetno hausnummer hausnr huisnummer numeroderue
    numerodevoie numerocivico | nr no n number numero`,
  addressLine2: `address2 addressline2 addr2 add2 line2 street2 streetline2 streetaddress2 streetaddressline2
    extendedaddress adresszusatz adresse2 adresszeile2 strasse2 complement complementdadresse adresseligne2
    direccion2 | apt apartment suite unit aptsuite aptunit suiteapt unitnumber aptsuiteunit
    apartmentsuiteetc zusatz piso`,
  addressLine3: `address3 addressline3 addr3 add3 line3 street3 streetaddress3 adresse3 strasse3`,
  city: `city town citytown towncity cityname posttown ort stadt wohnort ville commune ciudad localidad
    poblacion citta plaats woonplaats cidade | locality suburb municipality municipio localite`,
  state: `state statecode stateabbr stateabbreviation stateprovince stateprovincecode stateregion stateprov
    stateorprovince stateprovinceregion provincecode bundesland kanton provincia | province prov provincestate
    statename st region estado etat`,
  postalCode: `zip zipcode zip5 postalcode postcode postal zippostal zippostalcode zippostcode postalzipcode
    postalcodezip zipcodepostalcode ziporpostalcode plz postleitzahl codepostal cp codigopostal cap cep npa`,
  zip4: `zip4 plus4 zipplus4 zipcode4 zipext zipextension`,
  country: `countrycode countryiso countryregioncode landercode codepays | country countryname countryregion
    land landregion pays paysregion pais paisregion paese`,
  cityStateZip: `citystatezip citystatezipcode citystzip`,
  fullAddress: `fulladdress completeaddress formattedaddress formatted`,
};

const MEANINGS = new Map(
  Object.entries(NAMES).flatMap(([role, names]) =>
    names.split('|').flatMap((tier, index) =>
      tier
        .trim()
        .split(/\s+/)
        .map((name) => [name, { role: role as Role, weak: index > 0 }] as const),
    ),
  ),
);

const GROUPS =
  'mailing|mail|postal|billing|billto|shipping|shipto|delivery|business|work|office|company|home|other|' +
  'default|primary|physical|property|contact|customer|recipient|geschaftlich|privat';
/** `Mailing City`, `Default Address Zip`, Google's `Address 1 - City` and Outlook's `Ort privat`. */
const GROUPED = [
  new RegExp(`^(?<group>${GROUPS})(?<name>.+)$`),
  new RegExp(`^(?<group>${GROUPS}|)address(?<name>.+)$`),
  /^(?<group>address\d)(?<name>.+)$/,
  new RegExp(`^(?<name>.+?)(?<group>${GROUPS})$`),
];
const SECOND_CHOICES = /^(other|address[2-9])$/;

export function meaningOf(header: string): Meaning | undefined {
  if (header.length > 80) return undefined;
  const squashed = squash(header).replace(/(optional|required)$/, '');
  const plain = MEANINGS.get(squashed);
  if (plain) return { ...plain, group: '' };

  for (const pattern of GROUPED) {
    const { group = '', name = '' } = pattern.exec(squashed)?.groups ?? {};
    const meaning = MEANINGS.get(name);
    // `Customer Number` is not a house's, nor `Business Unit` a flat.
    if (!meaning || (meaning.weak && !['state', 'country', 'city'].includes(meaning.role)))
      continue;
    return { role: meaning.role, group, weak: meaning.weak || SECOND_CHOICES.test(group) };
  }
  return undefined;
}

export const roleNamed = (name: string): Role | undefined =>
  ROLES.find((role) => role.toLowerCase() === squash(name));
