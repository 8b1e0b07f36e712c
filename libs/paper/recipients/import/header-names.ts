import { squash } from '#paper/tables';
import { ADDRESS_PARTS } from '../address/postal-address.js';

/** Who the letter is for. */
export const PERSON_ROLES = [
  'name',
  'nameOrCompany',
  'nameTitle',
  'nameInitials',
  'firstName',
  'middleName',
  'nameParticle',
  'lastName',
  'secondLastName',
  'nameSuffix',
  'company',
  'nameLine',
] as const;

/** A column with one of these makes an address: the other columns complete it. */
export const STREET_ROLES = ['addressLine1', 'fullAddress', 'labelLine'] as const;

/** What stands with the street, between the name and the city. */
export const PREMISES_ROLES = [
  'attention',
  'careOf',
  'flat',
  'building',
  'houseNumber',
  'houseNumberSuffix',
  'streetPrefix',
  'streetType',
  'streetSuffix',
  'addressLine2',
  'addressLine3',
  'poBox',
  'locality',
] as const;

export const PLACE_ROLES = [
  'city',
  'county',
  'state',
  'postalCode',
  'zip4',
  'cityStateZip',
  'country',
] as const;

/** What a column can be: a part of an address, or a piece of one. */
export const ROLES = [...PERSON_ROLES, ...STREET_ROLES, ...PREMISES_ROLES, ...PLACE_ROLES] as const;

export type Role = (typeof ROLES)[number];

/** Every column with one of these is printed, as with `Floor` and `Door`. */
export const REPEATABLE_ROLES: readonly Role[] = [
  'nameTitle',
  'nameSuffix',
  'nameLine',
  'labelLine',
  'flat',
  'building',
  'houseNumberSuffix',
  'streetPrefix',
  'addressLine3',
  'locality',
];

/** A template reads these from the address, so their columns are not merge fields as well. */
export const ADDRESS_ONLY_ROLES: readonly Role[] = [
  ...ADDRESS_PARTS,
  'houseNumber',
  'addressLine3',
  'zip4',
  'cityStateZip',
  'fullAddress',
];

export const isOneOf = (roles: readonly Role[], role: Role) => roles.includes(role);

export const roleNamed = (name: string): Role | undefined =>
  ROLES.find((role) => role.toLowerCase() === squash(name));

export interface HeaderName {
  role: Role;
  /** Of two columns with one role, the lower rank is used. */
  rank: number;
  /** The word has other senses, as `Unit` has, so the column's place and values must agree. */
  vague: boolean;
  /** Printed before a bare number: `Apt` makes `2` into `Apt 2`. */
  label?: string;
}

// Each bar starts a lower rank. A name with `?` is vague. Its label is itself, if it has a capital,
// or what follows `=`.
const NAMES: Record<Role, string> = {
  name: `name fullname recipient recipientname addressee empfanger empfaenger vollstandigername nom
    nomcomplet destinataire nombre nombrecompleto nombreyapellidos destinatario nome nomecompleto
    nomeecognome naam namn navn nimi imieinazwisko nev adsoyad фио 氏名 名前 お名前 宛名 姓名 收件人 이름 성명
    | contact customer client displayname contactperson ansprechpartner owner owner1 names vendor`,
  nameOrCompany: '',
  nameTitle: `nametitle nameprefix honorific honorificprefix courtesytitle mrms mrmrs mrmrsms
    akademischertitel 敬称 title? prefix? salutation? anrede? titel? civilite? titre? aanhef? titulo?
    tratamiento? titolo?`,
  nameInitials: 'initials initial firstinitial inits voorletters initialen initiales',
  firstName: `firstname firstnames first fname givenname givennames forename forenames christianname
    vorname prenom nombredepila nombres primeironome voornaam fornamn fornavn etunimi imie jmeno
    keresztnev utonev имя 名 | roepnaam`,
  middleName: `middlename middlenames middleinitial additionalname zweitervorname weiterevornamen
    segundonombre deuxiemeprenom patronymic отчество | mi? middle?`,
  nameParticle: `tussenvoegsel tussenvoegsels tussenv voorvoegsel voorvoegsels nameparticle particle
    particule infix nameinfix surnameprefix lastnameprefix vorsatzwort namensvorsatz adelspradikat`,
  lastName: `lastname last lname surname familyname nachname familienname nomdefamille apellido
    apellidos apellido1 primerapellido apellidopaterno cognome sobrenome apelido achternaam efternamn
    etternavn efternavn sukunimi nazwisko prijmeni vezeteknev csaladnev soyad soyadi фамилия 姓 姓氏 苗字 성`,
  secondLastName: 'secondlastname secondsurname apellido2 segundoapellido apellidomaterno',
  nameSuffix: `namesuffix generationalsuffix honorificsuffix postnominal postnominals namenszusatz
    achtervoegsel suffix? | generation?`,
  company: `company companyname organization organisation organizationname organisationname businessname
    organization1name firma firmenname unternehmen societe entreprise raisonsociale empresa compania
    razonsocial azienda ragionesociale bedrijf bedrijfsnaam foretag cegnev 会社名 公司 회사
    | accountname associatedcompany business firm org`,
  nameLine: `name2 name3 name4 nameline2 addressee2 owner2 ownername2 owner2name company2 companyname2
    firma2 firma3 firmenname2 firmenzusatz naam2 nom2 raisonsociale2 ragionesociale2 namn2 navn2`,
  addressLine1: `address1 addressline1 addresslineone addr1 add1 line1 street1 streetline1 streetaddress1
    streetaddressline1 adresse1 adresszeile1 adresseligne1 direccion1 adresregel1 住所1
    | address addressline address12 addr street streetname stname streetaddress thoroughfare strasse str
    strassenname anschrift adresse strassenr strassehausnr strassehausnummer strasseundhausnummer
    strasseundnr rue voie nomdevoie nomdelavoie libelledevoie libellevoie direccion domicilio calle
    nombrevia nombredevia nombredelavia indirizzo via adres straat straatnaam endereco morada rua logradouro adress
    gatuadress gata gateadresse vej vejnavn osoite katuosoite ulica ulice adresa utca cim адрес улица
    住所 地址 详细地址 주소 | road`,
  fullAddress: 'fulladdress completeaddress formattedaddress formatted',
  labelLine: '',
  attention: `attention attn attentionto attentionof attentionline fao fortheattentionof zhd zhdn
    zuhanden zuhaenden tav terattentievan alattentionde alaatencionde`,
  careOf: 'careof incareof careofname co coname coline peradres chez presso auxbonssoinsde',
  flat: `Flat Apt Apartment Suite Ste PMB Mail_Stop Appartement Appt Apto Apartamento Appartamento
    Wohnung Whg Wohnungsnummer=Whg. Stiege Tür Etage Stockwerk Escalier Escalera Piso Puerta Andar
    Interno Scala Lägenhet Lgh Leilighet Asunto Mieszkanie Lokal Emelet Ajtó Daire Квартира Кв
    Verdieping Trappa Opgang Oppgang Rappu Huoneisto Scara Etaj Apartament Patro Vchod Klatka Piętro
    Lépcsőház Όροφος Διαμέρισμα Этаж Busnummer=bus numerointerior=Int. numint=Int. nointerior=Int. nrlokalu=lok.
    nrmieszkania=m. unitnumber=Unit unitno=Unit subbuilding subbuildingname subpremise flatname aptsuite
    aptunit aptste suiteapt unitapt suiteunit aptsuiteunit apartmentsuite apartmentsuiteetc 部屋番号 号室
    房间号 室 호수 상세주소 Unit? Floor? Fl? Room? Rm? Door? Lot? Plot? Block? Entrance? Staircase? Top?
    Porte? Entrée? Planta? Bloque? Bloco? Depto? Bus? Boîte? Подъезд? Корпус? Ap? Bloc? Blok? Blk? Esc? Letra?
    Byt? Quadra? Lote? Manzana? Torre? Строение?
    | Level? Space? Stock? App? Portal? Interior? Piano? Sal? Kat? side?`,
  building: `housename buildingname premisesname Bldg Bâtiment Immeuble Gebäude
    Edificio Gebouw 建物名 建物 マンション名 ビル名 건물명 Building? premises? Résidence? Tower? estate?`,
  houseNumber: `housenumber houseno housenum housenr housenamenumber housenameornumber housenumbername
    housenameno housenoname streetnumber streetno streetnum stno buildingnumber buildingno addressnumber
    civicnumber hausnummer hausnr hnr huisnummer huisnr numeroderue numerodevoie numerocivico ncivico civico
    numeroexterior numext noexterior husnummer husnr gatunummer nrdomu numerdomu cislopopisne cislodomu hazszam kapino дом
    门牌号 番地 丁目番地 | nr? no? n? num? number? numero? nummer? house?`,
  houseNumberSuffix: `housenumbersuffix housenosuffix housesuffix housefraction housenumberfraction
    streetnumbersuffix addressnumbersuffix numbersuffix housenumberaddition housenumberextension
    hausnummerzusatz hausnummernzusatz hausnrzusatz toevoeging toev huisnummertoevoeging huisnrtoevoeging
    addressnumberaddition numberaddition cisloorientacni huisletter indicederepetition bister fraction? addition?`,
  streetPrefix: `streetprefix streetdirection streetdir predirection predirectional predir
    streetpredirection streetpredirectional streetpredir prefixdirection direction? dir?`,
  streetType: `streettype streetsuffix sttype stsuffix streetnameposttype typedevoie typevoie tipodevia
    tipovia tipodelogradouro kozteruletjellege`,
  streetSuffix: `postdirection postdirectional postdir streetpostdirection streetpostdirectional
    streetpostdir suffixdirection quadrant?`,
  addressLine2: `address2 addressline2 addr2 add2 line2 street2 streetline2 streetaddress2
    streetaddressline2 extendedaddress addresslinetwo addresscont addresscontinued additionaladdress
    supplementaladdress supplementaladdress1 secondaryaddressline adresszusatz adresse2 adresszeile2 strasse2 rue2
    complement complementdadresse complementadresse adresseligne2 direccion2 complemento indirizzo2
    adres2 adresregel2 住所2 地址2 주소2 | zusatz`,
  addressLine3: [3, 4, 5, 6]
    .flatMap((line) =>
      `address addressline addr add line street streetline streetaddress streetaddressline adresse
        adresszeile adresseligne strasse direccion indirizzo adres adresregel 住所`
        .split(/\s+/)
        .map((name) => name + String(line)),
    )
    .concat('supplementaladdress2', 'supplementaladdress3')
    .join(' '),
  poBox: `PO_Box postofficebox=PO_Box pob?=PO_Box postbox=PO_Box GPO_Box Private_Bag Locked_Bag Postfach
    Postbus Postboks Boîte_postale BP? Case_postale Casier_postal Apartado Apartado_postal
    Apartado_de_correos Casilla Caixa_postal Casella_postale Skrytka_pocztowa Postafiók Postilokero
    私書箱 Rural_Route=RR RR? Box?`,
  locality: `dependentlocality doubledependentlocality sublocality neighborhood? neighbourhood? village
    hamlet townland urbanization urbanizacion barangay ortsteil stadtteil lieudit hameau colonia barrio
    bairro freguesia frazione mahalle mahallesi kelurahan kecamatan castobce taluk taluka tehsil postoffice
    町名 町域 区 区县 district?
    landmark? quartier? distrito? | area? | ward? sector? zone?`,
  city: `city citytown towncity cityname posttown ort stadt wohnort ville ciudad poblacion citta plaats
    woonplaats cidade postort poststed postitoimipaikka miasto miejscowosc mesto obec varos telepules
    sehir город 市区町村 城市 市 도시 | town commune localidad comune
    | locality suburb municipality municipio localite localita localidade stad by`,
  county: 'county',
  state: `statename provincename | state statecode stateabbr stateabbreviation stateprovince
    stateprovincecode stateregion stateprov stateorprovince stateprovinceregion provincecode bundesland
    kanton provincia prefecture 都道府県 省 省份 | province prov provincestate st region estado etat uf`,
  postalCode: `zip zipcode zip5 postalcode postcode postal zippostal zippostalcode zippostcode
    postalzipcode postalcodezip zipcodepostalcode ziporpostalcode plz postleitzahl codepostal cp
    codigopostal cap cep npa eircode pincode postnummer postnr postinumero kodpocztowy psc iranyitoszam
    postakodu индекс 郵便番号 邮编 邮政编码 郵遞區號 우편번호`,
  zip4: 'zip4 plus4 zipplus4 zipcode4 zipext zipextension',
  cityStateZip: `citystatezip citystatezipcode citystzip plzort plzundort cpville codepostalville
    postcodeplaats`,
  country: `countrycode countryiso countryregioncode landercode codepays | country countryname
    countryregion land landregion pays paysregion pais paisregion paese kraj orszag страна 国 国家 국가`,
};

const KNOWN = new Map<string, HeaderName>();
for (const role of ROLES) {
  NAMES[role].split('|').forEach((names, rank) => {
    for (const entry of names.match(/\S+/g) ?? []) {
      const [name = '', given] = entry.replace('?', '').split('=');
      const label = (given ?? (/^\p{Lu}/u.test(name) ? name : undefined))?.replaceAll('_', ' ');
      KNOWN.set(squash(name), { role, rank, vague: entry.includes('?'), label });
    }
  });
}

const WORD_FOR_NUMBER = /^(?:numerode|numero|node|nde)|(?:number|nummer|numero|num|no|nr)$/;

/** What a squashed header names, with nothing that says whose address it is. */
export function headerNamed(squashed: string): HeaderName | undefined {
  const known = KNOWN.get(squashed);
  if (known) return known;
  const numbered = KNOWN.get(squashed.replace(WORD_FOR_NUMBER, ''));
  return numbered?.label ? numbered : undefined;
}
