import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { AddressDto, type Recipient } from '#paper/recipients';
import { TextOrNull, TimeOrNull, Uuid } from '#platform/api-schema';
import { LETTER_STATUSES, type BatchRow, type LetterStatus } from './sql/find-batches.js';

export class LetterCounts {
  @ApiProperty() total!: number;
  @ApiProperty() sent!: number;
  @ApiProperty() failed!: number;
  @ApiProperty() unknown!: number;
  @ApiProperty() canceled!: number;
}

class Outcome {
  @Uuid() id!: string;
  @Uuid() campaignId!: string;
  @ApiProperty({ enum: LETTER_STATUSES }) status!: LetterStatus;
  @TextOrNull() error!: string | null;
  /** A letter's count goes on when it moves to another batch, so an old one never matches again. */
  @ApiProperty({ description: 'Give it to `resolve`' }) attempt!: number;
}

@ApiSchema({ name: 'Letter' })
export class LetterView extends Outcome {
  @Uuid() batchId!: string;
  @Uuid() recipientId!: string;
  @ApiProperty({
    type: AddressDto,
    description: 'As it was when the campaign was created, with its `fields`',
  })
  recipient!: Recipient;
  @TextOrNull("The carrier's id for the letter") reference!: string | null;
  @ApiProperty() scans!: number;
  @TimeOrNull() lastScannedAt!: Date | null;
  @TimeOrNull('Set by retention or an erasure: the PDF is then a 410')
  contentRemovedAt!: Date | null;
}

@ApiSchema({ name: 'Batch' })
export class BatchView extends Outcome {
  @ApiProperty() letters!: LetterCounts;
  @ApiProperty() updatedAt!: Date;
}

export function batchView(batch: BatchRow): BatchView {
  const { id, campaignId, status, attempt, error, size, rest, updatedAt } = batch;
  const sharing = (wanted: string) => (status === wanted ? rest : 0);
  const letters = {
    total: size,
    sent: batch.sent + sharing('sent'),
    failed: batch.failed + sharing('failed'),
    unknown: sharing('unknown'),
    canceled: batch.canceled + sharing('canceled'),
  };
  return { id, campaignId, status, attempt, error, letters, updatedAt };
}
