import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import {
  ArrayMaxSize,
  ArrayNotEmpty,
  IsArray,
  IsOptional,
  IsString,
  IsUUID,
} from 'class-validator';

const MAX_BATCH = 100;
const BATCH = { type: String, isArray: true, minItems: 1, maxItems: MAX_BATCH };

export class AddSuppressionDto {
  @ApiProperty({ example: 'ann@example.com' })
  @IsString()
  email!: string;
}

export class AddSuppressionsDto {
  @ApiProperty(BATCH)
  @IsArray()
  @ArrayNotEmpty()
  @ArrayMaxSize(MAX_BATCH)
  @IsString({ each: true })
  emails!: string[];
}

export class RemoveSuppressionsDto {
  @ApiPropertyOptional(BATCH)
  @IsOptional()
  @IsArray()
  @ArrayNotEmpty()
  @ArrayMaxSize(MAX_BATCH)
  @IsString({ each: true })
  emails?: string[];

  @ApiPropertyOptional(BATCH)
  @IsOptional()
  @IsArray()
  @ArrayNotEmpty()
  @ArrayMaxSize(MAX_BATCH)
  @IsUUID('all', { each: true })
  ids?: string[];
}
