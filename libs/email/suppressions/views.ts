import { ApiProperty } from '@nestjs/swagger';
import { Kind, referenceTo, Text, TextOrNull, Uuid } from '#platform/api-schema';
import type { NewEvent } from '#webhooks';
import type { Origin, Suppression } from './suppression.entity.js';

export class SuppressionReference extends referenceTo('suppression') {}

export class DeletedSuppression extends SuppressionReference {
  @ApiProperty() deleted!: boolean;
}

export class AddedSuppressions {
  @ApiProperty({ type: [SuppressionReference] }) data!: SuppressionReference[];
}

export class DeletedSuppressions {
  @ApiProperty({ type: [DeletedSuppression] }) data!: DeletedSuppression[];
}

export class SuppressionSummary {
  @Uuid() id!: string;
  @Text('ann@example.com') email!: string;
  @Text('manual') origin!: Origin;
  @TextOrNull('The email that caused it') source_id!: string | null;
  @ApiProperty() created_at!: Date;
}

export class SuppressionView extends SuppressionSummary {
  @Kind('suppression') object!: 'suppression';
}

export const summaryOf = ({
  id,
  email,
  origin,
  sourceId,
  createdAt,
}: Suppression): SuppressionSummary => ({
  id,
  email,
  origin,
  source_id: sourceId,
  created_at: createdAt,
});

export const eventOf = (type: NewEvent['type'], suppression: Suppression): NewEvent => ({
  accountId: suppression.accountId,
  type,
  data: summaryOf(suppression),
});
