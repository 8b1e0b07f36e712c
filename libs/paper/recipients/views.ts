import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { TextOrNull, Uuid } from '#platform/api-schema';
import { AddressDto } from './address/address.dto.js';
import { DEDUPE_MODES, type Dedupe } from './address/keys.js';
import {
  addressOf,
  type FieldMeaning,
  type FieldValue,
  type PostalAddress,
} from './address/postal-address.js';
import { APPLIES_TO, type AppliesTo, type DoNotMailEntry } from './do-not-mail.entity.js';
import type { PastImport } from './import.entity.js';
import type { List } from './list.entity.js';
import type { StoredRecipient } from './recipient.entity.js';

export class ListView {
  @Uuid() id!: string;
  @ApiProperty() name!: string;
  @ApiProperty() recipientCount!: number;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}

export class RecipientView extends AddressDto {
  @Uuid() id!: string;
  @Uuid() listId!: string;
  @ApiProperty({ type: 'object', additionalProperties: true })
  fields!: Record<string, FieldValue>;
  @ApiPropertyOptional({
    type: 'object',
    additionalProperties: { type: 'object' },
    description:
      "What a field's text stands for: its `number`, `date` or `boolean`, or why it is `unclear`.",
    example: { amount: { number: '1250.5' } },
  })
  meanings?: Record<string, FieldMeaning>;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}

export class ImportView {
  @Uuid() id!: string;
  @TextOrNull() filename!: string | null;
  @ApiProperty() total!: number;
  @ApiProperty() imported!: number;
  @ApiProperty() duplicates!: number;
  @ApiProperty() rejectedCount!: number;
  @ApiProperty() repairedCount!: number;
  @ApiProperty() createdAt!: Date;
}

export class DoNotMailView extends AddressDto {
  @Uuid() id!: string;
  @ApiProperty({ enum: DEDUPE_MODES }) scope!: Dedupe;
  @ApiProperty({ enum: APPLIES_TO }) appliesTo!: AppliesTo;
  @TextOrNull() reason!: string | null;
  @ApiProperty() createdAt!: Date;
}

export function listView({ id, name, recipientCount, createdAt, updatedAt }: List): ListView {
  return { id, name, recipientCount, createdAt, updatedAt };
}

export function recipientView(recipient: StoredRecipient): RecipientView & PostalAddress {
  const { id, listId, fields, createdAt, updatedAt } = recipient;
  const meanings = recipient.meanings ?? undefined;
  return { id, listId, ...addressOf(recipient), fields, meanings, createdAt, updatedAt };
}

export function importView(past: PastImport): ImportView {
  const { id, filename, total, imported, duplicates, rejectedCount, repairedCount, createdAt } =
    past;
  return { id, filename, total, imported, duplicates, rejectedCount, repairedCount, createdAt };
}

export function doNotMailView(entry: DoNotMailEntry): DoNotMailView {
  const { id, scope, appliesTo, reason, createdAt } = entry;
  return { id, scope, appliesTo, ...addressOf(entry), reason, createdAt };
}
