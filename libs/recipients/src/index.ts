export { addressLines } from './address/address-lines.js';
export { AddressDto, readAddress } from './address/address.dto.js';
export { DEDUPE_MODES, keysOf, type Dedupe, type Keys } from './address/keys.js';
export { addressOf, type PostalAddress, type Recipient } from './address/postal-address.js';
export { wordsOf } from './address/text.js';
export type { DoNotMailEntry } from './do-not-mail.entity.js';
export { DoNotMail } from './do-not-mail.js';
export type { PastImport } from './import.entity.js';
export type { ImportedRow } from './import/outcome.js';
export type { ImportSource } from './import/read-source.js';
export { ImportReport } from './import/report.js';
export { Importer } from './importer.js';
export { MAX_FILE_BYTES } from './limits.js';
export type { List } from './list.entity.js';
export { Lists } from './lists.js';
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
export type { StoredRecipient } from './recipient.entity.js';
export { RecipientsModule } from './recipients.module.js';
export { Recipients } from './recipients.js';
export { changeCount } from './sql/change-count.js';
