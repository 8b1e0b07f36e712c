import { Module } from '@nestjs/common';
import { RecipientsModule } from '#paper/recipients';
import { LetterAssets } from './letter-assets.js';
import { LetterImages } from './letter-images.js';
import { LetterPresses } from './letter-presses.js';
import { LetterRenderer } from './letter-renderer.js';
import { LetterTemplates } from './letter-templates.js';
import { Proofs } from './proofs.js';

const services = [LetterImages, LetterRenderer, LetterTemplates, Proofs];

@Module({
  imports: [RecipientsModule],
  providers: [...services, LetterAssets, LetterPresses],
  exports: services,
})
export class RenderingModule {}
