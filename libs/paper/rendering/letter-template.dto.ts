import { ApiProperty, ApiPropertyOptional, PartialType } from '@nestjs/swagger';
import {
  Equals,
  IsBoolean,
  IsIn,
  IsObject,
  IsOptional,
  IsString,
  Matches,
  MaxLength,
  ValidateIf,
} from 'class-validator';
import { AddressDto } from '#paper/recipients';
import { PAPERS, USE_TYPES, type Paper, type UseType } from './letter.js';

const NotBlank = () => Matches(/\S/, { message: '$property must not be empty' });
/** Unlike `IsOptional`, this does not let null through. */
const MayBeLeftOut = () => ValidateIf((_, value) => value !== undefined);

export class CreateLetterTemplateDto {
  @ApiProperty({ example: 'Spring offer' })
  @IsString()
  @NotBlank()
  @MaxLength(255)
  name!: string;

  @ApiProperty({ description: 'Markdown with Liquid', example: 'Dear {{ name }},' })
  @IsString()
  @NotBlank()
  @MaxLength(100_000)
  body!: string;

  @ApiPropertyOptional({ enum: PAPERS, default: 'us-letter' })
  @MayBeLeftOut()
  @IsIn(PAPERS)
  paper?: Paper;

  @ApiPropertyOptional({ type: AddressDto, nullable: true })
  @IsOptional()
  @IsObject()
  returnAddress?: object | null;

  @ApiPropertyOptional({ type: Boolean, default: false })
  @MayBeLeftOut()
  @IsBoolean()
  duplex?: boolean;

  @ApiPropertyOptional({ type: Boolean, default: false })
  @MayBeLeftOut()
  @IsBoolean()
  color?: boolean;

  @ApiPropertyOptional({ enum: USE_TYPES, default: 'marketing' })
  @MayBeLeftOut()
  @IsIn(USE_TYPES)
  useType?: UseType;

  @ApiPropertyOptional({
    type: String,
    format: 'binary',
    nullable: true,
    description: 'A PDF, in a multipart request. In JSON, null removes the letterhead.',
  })
  @MayBeLeftOut()
  @Equals(null, { message: 'letterhead must be sent as a file in a multipart request' })
  letterhead?: null;
}

export class UpdateLetterTemplateDto extends PartialType(CreateLetterTemplateDto, {
  skipNullProperties: false,
}) {}
