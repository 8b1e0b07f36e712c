export { LetterAssets, MAX_ASSET_BYTES } from './letter-assets.js';
export { LetterRenderer } from './letter-renderer.js';
export { CreateLetterTemplateDto, UpdateLetterTemplateDto } from './letter-template.dto.js';
export { LetterTemplate } from './letter-template.entity.js';
export { designOf, LetterTemplates } from './letter-templates.js';
export * from './letter.js';
export { MAX_QR_URL_BYTES, qrPng } from './press/qr.js';
export { PrintingModule } from './printing.module.js';
