import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { ArrayMaxSize, ArrayNotEmpty, IsArray, IsIn, IsOptional, IsString } from 'class-validator';
import { EVENT_TYPES } from './event-types.js';

const MAX_EVENTS = 100;
const STATUSES = ['enabled', 'disabled'] as const;
const ENDPOINT = { example: 'https://example.com/hooks/mail' };
const EVENTS = { enum: EVENT_TYPES, isArray: true };

export class CreateWebhookDto {
  @ApiProperty(ENDPOINT)
  @IsString()
  endpoint!: string;

  @ApiProperty(EVENTS)
  @IsArray()
  @ArrayNotEmpty()
  @ArrayMaxSize(MAX_EVENTS)
  @IsString({ each: true })
  events!: string[];

  @ApiPropertyOptional({ enum: STATUSES, default: 'enabled' })
  @IsOptional()
  @IsIn(STATUSES)
  status?: (typeof STATUSES)[number] | null;
}

export class UpdateWebhookDto {
  @ApiPropertyOptional({ ...ENDPOINT, type: String })
  @IsOptional()
  @IsString()
  endpoint?: string | null;

  @ApiPropertyOptional(EVENTS)
  @IsOptional()
  @IsArray()
  @ArrayNotEmpty()
  @ArrayMaxSize(MAX_EVENTS)
  @IsString({ each: true })
  events?: string[] | null;

  @ApiPropertyOptional({ enum: STATUSES })
  @IsOptional()
  @IsIn(STATUSES)
  status?: (typeof STATUSES)[number] | null;
}
