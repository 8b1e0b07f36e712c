import { Module } from '@nestjs/common';
import { CampaignsModule } from '#paper/campaigns';
import { CampaignsController } from './campaigns.controller.js';
import { LettersController } from './letters.controller.js';
import { QrCodesController } from './qr-codes.controller.js';
import { ScansController } from './scans.controller.js';

@Module({
  imports: [CampaignsModule],
  controllers: [CampaignsController, LettersController, QrCodesController, ScansController],
})
export class CampaignsApiModule {}
