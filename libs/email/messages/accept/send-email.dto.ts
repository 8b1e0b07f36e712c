import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import {
  Allow,
  IsDefined,
  IsNotEmpty,
  IsObject,
  IsOptional,
  IsString,
  Matches,
  MaxLength,
  ValidateIf,
} from 'class-validator';

/** PHP writes an empty map as `[]`. */
export const isEmptyArray = (value: unknown) => Array.isArray(value) && value.length === 0;

const TEXT_OR_TEXTS = [{ type: 'string' }, { type: 'array', items: { type: 'string' } }];
const ADDRESSES = { oneOf: TEXT_OR_TEXTS, description: 'One address, or up to 50' };
const SCHEDULE = { example: 'in 1 hour', description: 'ISO 8601 or English; within 30 days' };
const TAG_TEXT = {
  message: '$property must be a string of up to 256 ASCII letters, digits, _ or -',
};

export class TagDto {
  @ApiProperty() @Matches(/^[\w-]{1,256}$/, TAG_TEXT) name!: string;
  @ApiProperty() @Matches(/^[\w-]{0,256}$/, TAG_TEXT) value!: string;
}

export class AttachmentDto {
  @ApiPropertyOptional({
    type: String,
    description: 'Base64, an array of bytes, {type: "Buffer", data}, or the text of a calendar',
  })
  @Allow()
  content?: unknown;

  @ApiPropertyOptional({
    description: 'A URL to read the content from, when the email is accepted',
  })
  @IsOptional()
  @IsString()
  path?: string;

  @ApiPropertyOptional({ type: String })
  @IsOptional()
  @ValidateIf((_, value) => value !== false)
  @Matches(/^\P{Cc}{0,255}$/u, { message: 'filename must be one line of up to 255 characters' })
  filename?: string | false;

  @ApiPropertyOptional({ description: 'Taken from the file name if left out' })
  @IsOptional()
  @IsString()
  content_type?: string;

  @ApiPropertyOptional({
    description: 'Makes it an inline image, if the HTML has <img src="cid:…">',
  })
  @IsOptional()
  @Matches(/^<?\P{Cc}{0,255}>?$/u, {
    message: 'content_id must be one line of up to 255 characters',
  })
  content_id?: string;
}

export class TemplateUseDto {
  @ApiProperty({ description: "A published template's id or alias" })
  @IsString()
  @IsNotEmpty()
  id!: string;

  @ApiPropertyOptional({ type: Object, example: { PRODUCT: 'Kettle' } })
  @IsOptional()
  @ValidateIf((_, value) => !isEmptyArray(value))
  @IsObject()
  variables?: Record<string, unknown>;
}

/** A rule costs every email its time, so the rarer fields are checked where they are read. */
export class SendEmailDto {
  @ApiProperty({ example: 'Acme <orders@example.com>', description: 'Optional with a template' })
  @IsString()
  from!: string;

  @ApiProperty({ ...ADDRESSES, example: 'ann@example.com' }) @IsDefined() to!: unknown;
  @ApiPropertyOptional(ADDRESSES) @Allow() cc?: unknown;
  @ApiPropertyOptional(ADDRESSES) @Allow() bcc?: unknown;
  @ApiPropertyOptional(ADDRESSES) @Allow() reply_to?: unknown;

  @ApiProperty({ example: 'Your order has shipped', description: 'Optional with a template' })
  @IsString()
  @MaxLength(2000)
  subject!: string;

  @ApiPropertyOptional() @IsOptional() @IsString() html?: string;

  @ApiPropertyOptional({ description: 'Derived from the HTML if left out; "" sends no text part' })
  @IsOptional()
  @IsString()
  text?: string;

  @ApiPropertyOptional({ type: TemplateUseDto }) @Allow() template?: unknown;
  @ApiPropertyOptional({ type: Object }) @Allow() headers?: unknown;
  @ApiPropertyOptional({ type: [TagDto], description: 'Or an object of names and values' })
  @Allow()
  tags?: unknown;
  @ApiPropertyOptional({ type: String, ...SCHEDULE }) @Allow() scheduled_at?: unknown;
  @ApiPropertyOptional({ type: [AttachmentDto] }) @Allow() attachments?: unknown;
  @Allow() topic_id?: unknown;
}

export class RescheduleDto {
  @ApiProperty(SCHEDULE) @IsString() scheduled_at!: string;
}
