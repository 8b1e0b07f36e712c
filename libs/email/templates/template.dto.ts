import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import {
  ArrayMaxSize,
  IsArray,
  IsIn,
  IsNotEmpty,
  IsOptional,
  IsString,
  Matches,
  MaxLength,
  ValidateIf,
} from 'class-validator';

const MAX_BODY_LENGTH = 2_000_000;
const isGiven = (_: unknown, value: unknown) => value !== undefined;

export class TemplateVariableDto {
  @ApiProperty({ example: 'PRODUCT' })
  @Matches(/^\w{1,50}$/, { message: 'key must be 1 to 50 letters, digits or underscores' })
  key!: string;

  @ApiProperty({ enum: ['string', 'number'] })
  @IsIn(['string', 'number'])
  type!: 'string' | 'number';

  @ApiPropertyOptional({
    oneOf: [{ type: 'string' }, { type: 'number' }],
    description: 'Without one, every email must give a value',
  })
  @IsOptional()
  fallback_value?: unknown;
}

class OptionalFields {
  @ApiPropertyOptional({ type: String, description: 'Works wherever the id does' })
  @IsOptional()
  @Matches(/^\w[\w.-]{0,254}$/, {
    message: 'alias must be up to 255 letters, digits, underscores, dots or dashes',
  })
  alias?: string | null;

  @ApiPropertyOptional({ type: String })
  @IsOptional()
  @IsString()
  from?: string | null;

  @ApiPropertyOptional({ type: String })
  @IsOptional()
  @IsString()
  @Matches(/^[^\r\n]{0,2000}$/, { message: 'subject must be one line of up to 2000 characters' })
  subject?: string | null;

  @ApiPropertyOptional({ type: [String] })
  @IsOptional()
  reply_to?: unknown;

  @ApiPropertyOptional({ type: String, description: 'Derived from the HTML when left out' })
  @IsOptional()
  @IsString()
  @MaxLength(MAX_BODY_LENGTH)
  text?: string | null;

  @ApiPropertyOptional({ type: [TemplateVariableDto] })
  @IsOptional()
  @IsArray()
  @ArrayMaxSize(50)
  variables?: unknown[] | null;
}

export class CreateEmailTemplateDto extends OptionalFields {
  @ApiProperty({ example: 'Order shipped' })
  @IsString()
  @IsNotEmpty()
  @MaxLength(255)
  name!: string;

  @ApiProperty({ example: '<p>Your {{{PRODUCT}}} has shipped.</p>' })
  @IsString()
  @IsNotEmpty()
  @MaxLength(MAX_BODY_LENGTH)
  html!: string;
}

export class UpdateEmailTemplateDto extends OptionalFields {
  @ApiPropertyOptional()
  @ValidateIf(isGiven)
  @IsString()
  @IsNotEmpty()
  @MaxLength(255)
  name?: string;

  @ApiPropertyOptional()
  @ValidateIf(isGiven)
  @IsString()
  @IsNotEmpty()
  @MaxLength(MAX_BODY_LENGTH)
  html?: string;
}
