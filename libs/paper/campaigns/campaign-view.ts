import type { Tally } from '#paper/letters';
import type { Campaign } from './campaign.entity.js';
import type { QrCodeView } from './qr/qr-links.js';

export const CAMPAIGN_STATUSES = [
  'pending',
  'processing',
  'completed',
  'failed',
  'canceled',
] as const;
export type CampaignStatus = (typeof CAMPAIGN_STATUSES)[number];

export type CampaignView = ReturnType<typeof campaignView>;

export function campaignView(campaign: Campaign, tally: Tally, qrCode: QrCodeView | null) {
  const { id, name, listId, listName, templateId, dedupe, sendAt, publishedAt } = campaign;
  const { total, sent, failed, unknown, canceled, live, changedAt } = tally;
  const finished = Math.floor((100 * (sent + failed + unknown + canceled)) / total);
  return {
    id,
    name,
    status: statusOf(campaign, tally),
    progress: live ? Math.min(finished, 99) : 100,
    listId,
    listName,
    templateId,
    dedupe,
    sendAt,
    publishedAt,
    createdAt: campaign.createdAt,
    updatedAt: changedAt > campaign.updatedAt ? changedAt : campaign.updatedAt,
    qrCode,
    letters: { total, sent, failed, unknown, canceled },
    error: errorOf(tally),
    delay: tally.delay,
  };
}

/** A canceled campaign is `processing` until its counts are final. */
function statusOf({ publishedAt }: Campaign, tally: Tally): CampaignStatus {
  if (tally.live) return publishedAt ? 'processing' : 'pending';
  if (tally.stopped) return 'canceled';
  return tally.failed + tally.unknown > 0 ? 'failed' : 'completed';
}

function errorOf({ total, failed, failure, unknown, doubt }: Tally): string | null {
  const faults = [
    failed > 0 && `${failed} of ${total} letters failed: ${failure ?? ''}`,
    unknown > 0 && `${unknown} of ${total} letters may or may not have gone: ${doubt ?? ''}`,
  ];
  return faults.filter(Boolean).join('; ') || null;
}
