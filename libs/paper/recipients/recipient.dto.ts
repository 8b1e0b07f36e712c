import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsObject, IsOptional, IsString, Matches, MaxLength } from 'class-validator';
import { DATE_ORDERS, type DateOrder } from '#paper/tables';
import { PageQuery } from '#platform/paging';
import { AddressDto } from './address/address.dto.js';
import { DEDUPE_MODES, type Dedupe } from './address/keys.js';
import { APPLIES_TO, type AppliesTo } from './do-not-mail.entity.js';
import { HIDDEN_ROW_CHOICES, type HiddenRows } from './import/file-rows.js';

export class ListDto {
  @ApiProperty({ maxLength: 255, example: 'Spring renewals' })
  @IsString()
  @Matches(/\S/, { message: 'name must not be empty' })
  @MaxLength(255)
  name!: string;
}

export class RecipientDto extends AddressDto {
  @ApiPropertyOptional({
    type: 'object',
    additionalProperties: true,
    description: 'Strings, numbers, booleans, lists and objects, for the letter.',
    example: { offer_code: 'SPRING' },
  })
  @IsOptional()
  @IsObject()
  fields?: Record<string, unknown> | null;
}

export class NewRecipientDto extends RecipientDto {
  @ApiProperty({ format: 'uuid' })
  @IsString()
  listId!: string;

  @ApiPropertyOptional({
    enum: DEDUPE_MODES,
    description: 'Adds nothing if the list already holds them.',
  })
  @IsOptional()
  @IsIn(DEDUPE_MODES)
  dedupe?: Dedupe | null;
}

export class RecipientsQuery extends PageQuery {
  @ApiPropertyOptional({ format: 'uuid' })
  @IsOptional()
  @IsString()
  listId?: string;
}

class FileOptionsDto {
  @ApiPropertyOptional({
    type: 'object',
    additionalProperties: true,
    description:
      "From a part of the address, or a merge field, to a column's header or number. From a header to `field`, it keeps that column off the envelope.",
    example: { addressLine1: 'Billing Street' },
  })
  @IsOptional()
  @IsObject()
  mapping?: Record<string, unknown> | null;

  @ApiPropertyOptional({
    type: String,
    default: 'US',
    description: 'For rows that name no country.',
  })
  @IsOptional()
  @IsString()
  @MaxLength(100)
  defaultCountry?: string | null;

  @ApiPropertyOptional({
    type: String,
    description: 'The sheet to read, if several hold addresses.',
  })
  @IsOptional()
  @IsString()
  sheet?: string | null;

  @ApiPropertyOptional({ type: String, description: 'Of a CSV file, such as `windows-1250`.' })
  @IsOptional()
  @IsString()
  encoding?: string | null;

  @ApiPropertyOptional({
    enum: HIDDEN_ROW_CHOICES,
    description: 'Needed when a sheet hides rows, by a filter or otherwise.',
  })
  @IsOptional()
  @IsIn(HIDDEN_ROW_CHOICES)
  hiddenRows?: HiddenRows | null;
}

export class ImportOptionsDto extends FileOptionsDto {
  @ApiPropertyOptional({
    enum: DATE_ORDERS,
    description:
      'Whether `05/03/2027` has the day or the month first, if its column does not show.',
  })
  @IsOptional()
  @IsIn(DATE_ORDERS)
  dateOrder?: DateOrder | null;

  @ApiPropertyOptional({ enum: DEDUPE_MODES, description: 'Keeps the first of each.' })
  @IsOptional()
  @IsIn(DEDUPE_MODES)
  dedupe?: Dedupe | null;
}

const APPLIES_TO_OPTION = {
  enum: APPLIES_TO,
  default: 'all',
  description: '`marketing` lets through letters whose template has the `useType` `operational`.',
};

export class DoNotMailDto extends AddressDto {
  @ApiPropertyOptional({
    enum: DEDUPE_MODES,
    description: '`person` if there is a name, else `address`.',
  })
  @IsOptional()
  @IsIn(DEDUPE_MODES)
  scope?: Dedupe | null;

  @ApiPropertyOptional(APPLIES_TO_OPTION)
  @IsOptional()
  @IsIn(APPLIES_TO)
  appliesTo?: AppliesTo | null;

  @ApiPropertyOptional({ type: String, maxLength: 500 })
  @IsOptional()
  @IsString()
  @MaxLength(500)
  reason?: string | null;
}

export class DoNotMailImportDto extends FileOptionsDto {
  @ApiPropertyOptional({
    enum: DEDUPE_MODES,
    description: '`person` for a row with a name, else `address`.',
  })
  @IsOptional()
  @IsIn(DEDUPE_MODES)
  scope?: Dedupe | null;

  @ApiPropertyOptional(APPLIES_TO_OPTION)
  @IsOptional()
  @IsIn(APPLIES_TO)
  appliesTo?: AppliesTo | null;
}
