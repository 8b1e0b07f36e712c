import { ApiProperty } from '@nestjs/swagger';
import { IsUUID, ValidateBy } from 'class-validator';
import { MAX_QR_URL_BYTES } from '#paper/rendering';

/** The parser would quietly drop spaces and control characters, and so change the link. */
const isDestination = (value: unknown) =>
  typeof value === 'string' &&
  /^https?:\/\/[^\s\p{Cc}]+$/iu.test(value) &&
  URL.canParse(value) &&
  Buffer.byteLength(value) <= MAX_QR_URL_BYTES;

export class DestinationDto {
  @ApiProperty({ description: 'Where a scan leads', example: 'https://example.com/offer' })
  @ValidateBy({
    name: 'isDestination',
    validator: {
      validate: isDestination,
      defaultMessage: () => `url must be an http or https URL of at most ${MAX_QR_URL_BYTES} bytes`,
    },
  })
  url!: string;
}

export class CreateQrCodeDto extends DestinationDto {
  @ApiProperty({ format: 'uuid' })
  @IsUUID()
  campaignId!: string;
}
