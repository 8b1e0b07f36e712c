import { fold } from '#paper/tables';

// What a text is, judged by its form alone. Each pattern must match the whole of a short text, so
// that a sentence which mentions a flat is not taken for one. All are matched against folded text.

const MAX_LENGTH = 120;
const anyOf = (list: string) => `(?:${list.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;
const matcher = (...patterns: string[]) => {
  const whole = new RegExp(`^(?:${patterns.join('|')})$`, 'u');
  return (text: string) => text.length <= MAX_LENGTH && whole.test(fold(text));
};

const NUMBER = String.raw`(?:[a-z]{0,2}-?\d{1,6}(?:[-/. ]?[a-z]|[-/.]\d{1,4})?|[a-z])`;
const FLAT_WORD =
  anyOf(`flat apt apartment suite ste unit room rm floor fl level bldg building block
  blk lot plot pmb trlr penthouse appartement appt app apto apartamento depto dpto wohnung whg stiege
  etage escalier esc batiment bat piso planta puerta andar bloco sala interno int scala piano bus lgh
  lagenhet ap bloc scara etaj lok mieszkanie byt daire kat кв квартира`);
const FLOOR_WORD = anyOf('floor fl flr etage og stock piso andar piano verdieping');
const FLAT = [
  String.raw`${FLAT_WORD}(?:[.:]? (?:no\.? ?|nr\.? ?|# ?)?|[.#])${NUMBER}`,
  // With no space, other words begin codes such as `INT1234`.
  String.raw`(?:apt|apto|flat|suite|ste|unit|whg|lgh|кв)(?=\d)${NUMBER}`,
  String.raw`(?:\d{1,3}(?:st|nd|rd|th|er|e|eme|o|\.|°)?|ground|first|second|third|top) ${FLOOR_WORD}(?: flat| links| rechts)?`,
  String.raw`(?:basement|garden) flat|hinterhaus|vorderhaus|\d{1,2}\.?[o°] ?(?:[a-h]|izq\p{L}*|dcha|derecha|esq|dto)\.?`,
  String.raw`.{0,20}\d(?:号室|階|室|楼|호)`,
].join('|');
const BOX_WORD =
  anyOf(String.raw`g?p\.?\s?o\.?\s?box post_office_box p\.?o\.?b box private_bag locked_bag
  postfach postbus postboks b\.?p boite_postale case_postale apartado(?:_postal|_de_correos)? apdo
  casilla caixa_postal casella_postale skrytka_pocztowa а/я 私書箱`);
const CARE_OF =
  anyOf(String.raw`c/o c\.o\. care_of in_care_of attn attention fao z\.\s?hd?n? zu_handen
  t\.a\.v chez p/a a_l['’]attention`);
const STREET_TYPE = anyOf(
  'st street ave avenue rd road blvd boulevard ln lane dr drive way hwy pkwy',
);
const STREET_FIRST = anyOf('rue avenue boulevard chemin allee calle avenida via viale rua ul');
const WORDS = String.raw`[\p{L}\d'’. -]{1,40}`;

/** `2`, `4B` or `C`: a number with nothing to say what it numbers. */
export const isBareNumber = matcher(NUMBER);

/** What a `Unit` column may hold in place of a number. */
export const isSideOfBuilding = matcher(
  'rear|front|upper|lower|upstairs|downstairs|left|right|basement|bsmt|ground|penthouse|ph',
);

export const isCareOf = matcher(String.raw`${CARE_OF}[.: ].+`);

export const isFlat = matcher(`(?:${FLAT})(?:,? (?:${FLAT})){0,3}(?:, ${WORDS})?`);

export const isPoBox = matcher(String.raw`${BOX_WORD}\.? ?(?:no\.? ?|#)?[a-z]?\d[\d -]{0,9}[a-z]?`);

/** A house number with its street. Courts and places are left out, as they also name buildings. */
export const isNumberedStreet = matcher(
  String.raw`\d{1,6}[a-z]? ${WORDS} ${STREET_TYPE}\.?(?: [nsew]{1,2})?(?: (?:${FLAT}|# ?${NUMBER}))?`,
  String.raw`\d{1,4}(?: bis| ter)? ${STREET_FIRST} ${WORDS}`,
  String.raw`${STREET_FIRST}\.? ${WORDS} \d{1,4}[a-z]?`,
  String.raw`${WORDS}(?:strasse|str\.|weg|gasse|allee|straat|laan|gatan|vagen|vej) \d{1,4} ?[a-z]?`,
);

const isRoute = matcher(
  String.raw`(?:r\.?r\.? ?#? ?\d{1,2}|(?:rural route|hc|psc) \d{1,4})(?:,? (?:box|site|comp) ?\d{1,5}[a-z]?){0,2}`,
  String.raw`(?:${WORDS} )?cedex(?: \d{1,2})?`,
);

/** A line that completes an address, and is lost if only the street is printed. */
export const isDeliveryLine = (text: string) =>
  isFlat(text) || isPoBox(text) || isCareOf(text) || isRoute(text);

/** Such a line or a street, alone or at the start of a whole address. */
export function isAddressText(text: string): boolean {
  if (isDeliveryLine(text)) return true;
  const [start = ''] = text.split(/[,\n]/, 1);
  return /\d/.test(start) && (isNumberedStreet(start) || isPoBox(start) || isNumberedStreet(text));
}

/** A building, a locality or a flat, but less surely: `Ann House` may be a person, and `#4` a rank. */
export const mayBeAddressText = matcher(
  String.raw`# ?[a-z]?\d{1,3}[a-z]?`,
  `${WORDS} ${anyOf(`house court cottage lodge farm mansions tower towers building apartments estate
    village green heath nagar colony mah\\.? mahallesi industrial_park business_park`)}`,
  `${anyOf(`residence immeuble batiment edificio lieu-dit hameau ortsteil ot col\\. colonia barrio bairro
    jardim vila urb\\.? urbanizacion frazione fraz\\. loc\\. brgy\\.? barangay taman upper lower little
    great`)} ${WORDS}`,
  '.{1,20}(?:区|町|村|丁目|ビル|マンション|ハイツ|荘|大厦|小区|아파트)',
);

const NEVER_POSTAL = [
  String.raw`\S+@\S+|(?:https?://|www\.)\S+|\d{1,3}(?:\.\d{1,3}){3}|[\da-f]*(?::[\da-f]*){2,7}|0x[\da-f]+`,
  'yes|no|true|false|ja|nein|oui|non',
];

/** An email or network address, or a yes or no. No header makes one of these part of an address. */
export const isNeverPostal = matcher(...NEVER_POSTAL);

/** Those, or a date, an amount or a phone number. */
export const isOtherData = matcher(
  ...NEVER_POSTAL,
  'y|n',
  String.raw`\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}(?:[ t].*)?`,
  String.raw`-?\p{Sc} ?[\d,. ]+|-?[\d,. ]+[\p{Sc}%]|-?[\d,.]*\d[.,]\d\d`,
  String.raw`\+?[\d(][\d ()./-]{8,}`,
);

const TITLE =
  anyOf(`mr mrs ms miss mx master dr doctor prof professor rev revd reverend fr father sister
  rabbi imam pastor canon deacon bishop brother sheikh baron baroness senator sen rep gov mayor justice
  atty major colonel lieutenant commander cdr cmdr wing brig admiral
  sir dame lord lady hon rt the judge capt captain col maj lt sgt gen cllr herr herrn
  frau familie eheleute dipl ing mag med rer nat jur phil m mme mlle me monsieur madame mademoiselle sr
  sra srta senor senora don dona d dna dra lic sig signor signora ra dott ssa avv dhr mevr mw de heer
  mevrouw fam ir drs pan pani herra fru hr and und et y en 様 殿 御中 先生 女士 小姐 님 귀하`);

/** `Mrs`, `Prof. Dr.` or `Mr & Mrs`, but not a job's title or a greeting. */
export const isHonorific = matcher(`${TITLE}(?:[ .&/-]+${TITLE}){0,5}\\.?`);

const PARTICLE = anyOf(
  "van von vom zu zur de der den het 't ter ten te in op aan du la le da di del dos",
);

export const isNameParticle = matcher(`${PARTICLE}(?: ${PARTICLE}){0,2}`);

export const isNameSuffix = matcher(
  String.raw`(?:jr|sr|junior|senior|ii|iii|iv|esq|ph\.?d|m\.?d|dds|cpa|obe|mbe|cbe)\.?`,
);

export const isCompassPoint = matcher(
  String.raw`[nsewo.]{1,4}|(?:north|south)?[ -]?(?:east|west)?`,
);
