import { ApiProperty } from '@nestjs/swagger';
import { modeOf, MODES, type ApiKey, type Mode, type Permission } from '#accounts';
import { referenceTo, Text, TextOrNull, TimeOrNull, Uuid } from '#platform/api-schema';
import { PERMISSIONS } from './api-key.dto.js';

export class ApiKeyReference extends referenceTo('api_key') {}

export class DeletedApiKey extends ApiKeyReference {
  @ApiProperty() deleted!: boolean;
}

export class CreatedApiKey extends ApiKeyReference {
  @Text('re_…') token!: string;
}

export class ApiKeySummary {
  @Uuid() id!: string;
  @Text('production') name!: string;
  @ApiProperty({ enum: PERMISSIONS }) permission!: Permission;
  @ApiProperty({ enum: MODES }) mode!: Mode;
  @TextOrNull('The one domain that it may send from') domain_id!: string | null;
  @ApiProperty() created_at!: Date;
  @TimeOrNull() last_used_at!: Date | null;
}

export const summaryOf = ({
  id,
  accountId,
  name,
  permission,
  domainId,
  createdAt,
  lastUsedAt,
}: ApiKey): ApiKeySummary => ({
  id,
  name,
  permission,
  mode: modeOf(accountId),
  domain_id: domainId,
  created_at: createdAt,
  last_used_at: lastUsedAt,
});
