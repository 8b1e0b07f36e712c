import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { CAMPAIGN_STATUSES } from '#paper/campaigns';
import { LETTER_STATUSES } from '#paper/letters';
import { AddressDto, ImportReport } from '#paper/recipients';

// The shapes of answers, for OpenAPI.

const Uuid = () => ApiProperty({ format: 'uuid' });
const TextOrNull = (description?: string) =>
  ApiProperty({ type: String, nullable: true, description });
const TimeOrNull = (description?: string) =>
  ApiProperty({ type: Date, nullable: true, description });

export class QrCode {
  @Uuid() id!: string;
  @Uuid() campaignId!: string;
  @ApiProperty() url!: string;
  @TextOrNull('A tracked link for no letter in particular. Null without PUBLIC_URL.')
  trackingUrl!: string | null;
  @ApiProperty({ description: 'A PNG that needs no API key' }) imageUrl!: string;
  @ApiProperty() scans!: number;
  @ApiProperty({ description: 'True when it came before printing began' }) onLetters!: boolean;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}

class LetterCounts {
  @ApiProperty() total!: number;
  @ApiProperty() sent!: number;
  @ApiProperty() failed!: number;
  @ApiProperty() unknown!: number;
  @ApiProperty() canceled!: number;
}

export class Campaign {
  @Uuid() id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ enum: CAMPAIGN_STATUSES }) status!: string;
  @ApiProperty({ type: 'integer', minimum: 0, maximum: 100 }) progress!: number;
  @Uuid() listId!: string;
  @ApiProperty() listName!: string;
  @Uuid() templateId!: string;
  @TextOrNull() dedupe!: string | null;
  @TimeOrNull() sendAt!: Date | null;
  @TimeOrNull('When printing began') publishedAt!: Date | null;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
  @ApiProperty({ type: QrCode, nullable: true }) qrCode!: QrCode | null;
  @ApiProperty() letters!: LetterCounts;
  @TextOrNull('Why letters failed or are unknown') error!: string | null;
  @TextOrNull('Why letters are waiting on the carrier') delay!: string | null;
}

class CampaignImport extends ImportReport {
  @ApiProperty({ description: 'Recipients left out for being on the do-not-mail list' })
  doNotMail!: number;
}

export class NewCampaign extends Campaign {
  @ApiProperty() import!: CampaignImport;
}

class UnprintableRow {
  @ApiProperty() row!: number;
  @ApiPropertyOptional({ format: 'uuid' }) recipientId?: string;
  @ApiProperty() name!: string;
  @ApiProperty() reason!: string;
}

export class Preview {
  @ApiProperty({ description: 'Letters that would print' }) letters!: number;
  @ApiProperty({ description: 'Printed sides' }) pages!: number;
  @ApiProperty() sheets!: number;
  @ApiProperty() duplicates!: number;
  @ApiProperty() doNotMail!: number;
  @ApiProperty({ type: [UnprintableRow], description: 'The first 10,000' })
  unprintable!: UnprintableRow[];
  @ApiProperty() unprintableCount!: number;
  @ApiProperty() import!: CampaignImport;
}

class Outcome {
  @Uuid() id!: string;
  @Uuid() campaignId!: string;
  @ApiProperty({ enum: LETTER_STATUSES }) status!: string;
  @TextOrNull() error!: string | null;
  @ApiProperty({ description: 'Give it to `resolve`' }) attempt!: number;
}

export class Letter extends Outcome {
  @Uuid() batchId!: string;
  @Uuid() recipientId!: string;
  @ApiProperty({ description: 'As it was when the campaign was created, with its `fields`' })
  recipient!: AddressDto;
  @TextOrNull("The carrier's id for the letter") reference!: string | null;
  @ApiProperty() scans!: number;
  @TimeOrNull() lastScannedAt!: Date | null;
  @TimeOrNull('Set by retention or an erasure: the PDF is then a 410')
  contentRemovedAt!: Date | null;
}

export class Batch extends Outcome {
  @ApiProperty() letters!: LetterCounts;
  @ApiProperty() updatedAt!: Date;
}
