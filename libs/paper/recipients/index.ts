export { addressLines } from './address/address-lines.js';
export { AddressDto, readAddress } from './address/address.dto.js';
export { allCountries, countryOf, findCountry } from './address/countries.js';
export { DEDUPE_MODES, keysOf, type Dedupe, type Keys } from './address/keys.js';
export {
  ADDRESS_PARTS,
  addressOf,
  type FieldMeaning,
  type FieldValue,
  type PostalAddress,
  type Recipient,
} from './address/postal-address.js';
export { readAddressee } from './addressee.js';
export { BYTE_ORDER_MARK, csvOf } from './csv.js';
export { DoNotMailEntry } from './do-not-mail.entity.js';
export { DoNotMail } from './do-not-mail.js';
export { TextMeanings } from './fields/text-meanings.js';
export { readTruth } from './fields/truth-words.js';
export {
  eraseFromDoNotMail,
  eraseFromLists,
  eraseFromRecipientFields,
  findInDoNotMail,
  findInLists,
  countRecipientsHolding,
  fieldsHolding,
} from './erasure/erase-from-lists.js';
export {
  eraseRejectedRows,
  countRejectedRowsOf,
  rowNamesPerson,
} from './erasure/erase-rejected-rows.js';
export { PastImport } from './import.entity.js';
export { outlineOf, type FileOutline } from './import/file-outline.js';
export { RESERVED_NAMES } from './import/field-names.js';
export { ROLES, type Role } from './import/header-names.js';
export { ColumnsInDoubt, type ColumnChoices, type ColumnDoubt } from './import/mapping.js';
export type { FileSource, ImportSource } from './import/read-source.js';
export { ImportReport, SkippedRow } from './import/report.js';
export { Importer } from './importer.js';
export { assertListLength } from './list-length.js';
export { List } from './list.entity.js';
export { Lists } from './lists.js';
export { findStopped, findStoppedOnList } from './matching/find-stopped.js';
export { isSamePerson } from './matching/is-same-person.js';
export { PastImports } from './past-imports.js';
export {
  DoNotMailDto,
  DoNotMailImportDto,
  ImportOptionsDto,
  ListDto,
  NewRecipientDto,
  RecipientDto,
  RecipientsQuery,
} from './recipient.dto.js';
export { StoredRecipient } from './recipient.entity.js';
export { RecipientsModule } from './recipients.module.js';
export { Recipients } from './recipients.js';
export { findReturned } from './returned/find-returned.js';
export { ReturnedAddresses, ReturnedAddressView } from './returned/returned-addresses.js';
export {
  changeReturnReason,
  listReturnedAddress,
  removeOldReturnedAddresses,
  removeReturnedAddressesOf,
} from './returned/store-returned.js';
export { deleteList } from './sql/delete-list.js';
export { countThatFit, readList, selectListed, type ListedRow } from './sql/read-list.js';
export { readRejected, selectUnimported } from './sql/read-rejected.js';
export { removeOldRejectedRows } from './sql/remove-rejected-rows.js';
export {
  countDuplicates,
  findDuplicates,
  findOnList,
  readListVersion,
  sampleList,
} from './sql/summarize-list.js';
export { DoNotMailView, ImportView, ListView, RecipientView } from './views.js';
