export { designForDocuments, PrintOptionsDto } from './documents/document-design.js';
export { LetterDocuments, MAX_DOCUMENT_BYTES } from './documents/letter-documents.js';
export { ADDRESS_PLACEMENTS, placementOf, type AddressPlacement } from './documents/page-plan.js';
export { MAX_ENCLOSURES, type PdfFile } from './documents/template-documents.js';
export {
  copyDesignToDraft,
  copyTemplateToDraft,
  deleteDraftTemplate,
  keepDraftTemplate,
} from './draft-templates.js';
export {
  formatFor,
  isPostcard,
  PAPERS,
  windowOf,
  WINDOWS,
  WINDOWS_OF_PAPER,
  type Paper,
  type Window,
} from './formats.js';
export { KeptFiles, removeOldKeptFiles } from './kept-files.js';
export { LetterAsset } from './letter-asset.entity.js';
export { MAX_ASSET_BYTES } from './letter-assets.js';
export { LetterImages } from './letter-images.js';
export { LetterRenderer } from './letter-renderer.js';
export { CreateLetterTemplateDto, UpdateLetterTemplateDto } from './letter-template.dto.js';
export { LetterTemplate } from './letter-template.entity.js';
export { designOf, LetterTemplates } from './letter-templates.js';
export type { TemplateFiles } from './template-checks.js';
export {
  likelyPrintTime,
  NO_ROOM_IN_FILE,
  readsClock,
  USE_TYPES,
  type Layout,
  type LetterDesign,
  type LetterToRender,
  type Rendered,
  type RenderOptions,
} from './letter.js';
export { MissingFields } from './missing-fields.js';
export { geometryOf, INCH, MM, type Area, type Geometry } from './press/geometry.js';
export { MAX_QR_URL_BYTES, qrPng } from './press/qr.js';
export { RenderingModule } from './rendering.module.js';
export { ProofQuery, Proofs } from './proofs.js';
export { deleteDocumentsIn, insertDocument, type NewDocument } from './sql/documents.js';
export { removeDueAssets, retireAssets } from './sql/remove-assets.js';
export { LetterImageView, LetterTemplateView } from './views.js';
