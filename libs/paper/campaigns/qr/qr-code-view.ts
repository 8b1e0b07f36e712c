import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { TextOrNull, Uuid } from '#platform/api-schema';

@ApiSchema({ name: 'QrCode' })
export class QrCodeView {
  @Uuid() id!: string;
  @Uuid() campaignId!: string;
  @ApiProperty() url!: string;
  @TextOrNull('A tracked link for no letter in particular. Null without PUBLIC_URL.')
  trackingUrl!: string | null;
  @ApiProperty({ description: 'A PNG that needs no API key' }) imageUrl!: string;
  @ApiProperty() scans!: number;
  @ApiProperty({ description: 'True when it came before printing began' }) onLetters!: boolean;
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}
