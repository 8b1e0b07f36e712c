import { ApiProperty } from '@nestjs/swagger';
import {
  AddressDto,
  addressOf,
  DEDUPE_MODES,
  type Dedupe,
  type DoNotMailEntry,
  type List,
  type PastImport,
  type StoredRecipient,
} from '#paper/recipients';
import type { Page } from '#platform/paging';

export class ListView {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty() name!: string;
  @ApiProperty() recipientCount!: number;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}

export class RecipientView extends AddressDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ format: 'uuid' }) listId!: string;
  @ApiProperty({ type: 'object', additionalProperties: { type: 'string' } })
  fields!: Record<string, string>;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}

export class ImportView {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ type: String, nullable: true }) filename!: string | null;
  @ApiProperty() total!: number;
  @ApiProperty() imported!: number;
  @ApiProperty() duplicates!: number;
  @ApiProperty() rejectedCount!: number;
  @ApiProperty() repairedCount!: number;
  @ApiProperty() createdAt!: Date;
}

export class DoNotMailView extends AddressDto {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ enum: DEDUPE_MODES }) scope!: Dedupe;
  @ApiProperty({ type: String, nullable: true }) reason!: string | null;
  @ApiProperty() createdAt!: Date;
}

export function listView({ id, name, recipientCount, createdAt, updatedAt }: List): ListView {
  return { id, name, recipientCount, createdAt, updatedAt };
}

export function recipientView(recipient: StoredRecipient): RecipientView {
  const { id, listId, fields, createdAt, updatedAt } = recipient;
  return { id, listId, ...addressOf(recipient), fields, createdAt, updatedAt };
}

export function importView(past: PastImport): ImportView {
  const { id, filename, total, imported, duplicates, rejectedCount, repairedCount, createdAt } =
    past;
  return { id, filename, total, imported, duplicates, rejectedCount, repairedCount, createdAt };
}

export function doNotMailView(entry: DoNotMailEntry): DoNotMailView {
  const { id, scope, reason, createdAt } = entry;
  return { id, scope, ...addressOf(entry), reason, createdAt };
}

export const viewPage = <Row, View>({ data, nextCursor }: Page<Row>, view: (row: Row) => View) => ({
  data: data.map(view),
  nextCursor,
});
