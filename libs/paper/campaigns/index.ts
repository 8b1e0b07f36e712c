export { Announcer } from './announcer.js';
export { CampaignActions } from './campaign-actions.js';
export { CampaignCopies, type CopyPart } from './campaign-copies.js';
export { CampaignCreator } from './campaign-creator.js';
export { CampaignReader } from './campaign-reader.js';
export { CampaignView, NewCampaignView, PreviewView } from './campaign-view.js';
export { CreateCampaignDto, SendAt, UpdateCampaignDto } from './campaign.dto.js';
export { Campaign } from './campaign.entity.js';
export { CampaignsModule } from './campaigns.module.js';
export { Corrections } from './drafts/corrections.js';
export { DraftLetters } from './drafts/draft-letters.js';
export { DraftRecipients, type DraftSource } from './drafts/draft-recipients.js';
export { DraftSender } from './drafts/draft-sender.js';
export type { Draft, FileReading } from './drafts/draft.entity.js';
export { AlreadySent, Drafts } from './drafts/drafts.js';
export { DraftsModule } from './drafts/drafts.module.js';
export type { CheckResult } from './drafts/sql/checks.js';
export { eraseDraftChecks, eraseDraftFiles, removeOldDraft } from './drafts/sql/remove-drafts.js';
export {
  eraseFromLetterFields,
  eraseLetters,
  countLettersHolding,
  findLettersTo,
} from './erasure/erase-letters.js';
export { lastingKeysOf } from './key-policy.js';
export { endingOf } from './decision-log.js';
export { LeftOutRows } from './left-out-rows.js';
export { LetterActions } from './letter-actions.js';
export { AllLettersQuery, LetterQuery, RetryLetterDto } from './letter.dto.js';
export { Letters, type LetterPage } from './letters.js';
export { LetterTracking, ReturnedDto } from './tracking/letter-tracking.js';
export { Previewer } from './previewer.js';
export { PrintChannel } from './print/print-channel.js';
export { QrCodeView } from './qr/qr-code-view.js';
export { CreateQrCodeDto, DestinationDto } from './qr/qr-code.dto.js';
export { QrCodes } from './qr/qr-codes.js';
export { QrLinks } from './qr/qr-links.js';
export { countDecisions, readEvents, type CampaignEvent } from './sql/campaign-events.js';
export { removeUnusedAssets } from './sql/remove-unused-assets.js';
