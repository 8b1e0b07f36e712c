export { Announcer } from './announcer.js';
export { CampaignCreator } from './campaign-creator.js';
export { CampaignDrafts, type Draft } from './campaign-drafts.js';
export { CampaignReader } from './campaign-reader.js';
export { CAMPAIGN_STATUSES, type CampaignView } from './campaign-view.js';
export { CreateCampaignDto, LetterQuery, UpdateCampaignDto } from './campaign.dto.js';
export { Campaign } from './campaign.entity.js';
export { CampaignsModule } from './campaigns.module.js';
export { Decisions } from './decisions.js';
export { eraseFromLetterFields, eraseLetters, findLettersTo } from './erasure/erase-letters.js';
export { Letters } from './letters.js';
export { Previewer } from './previewer.js';
export { PrintChannel } from './print/print-channel.js';

export { CreateQrCodeDto, DestinationDto } from './qr/qr-code.dto.js';
export { QrCodes } from './qr/qr-codes.js';
export { QrLinks } from './qr/qr-links.js';
export { settleOldDraft } from './sql/settle-old-draft.js';
