import { Module } from '@nestjs/common';
import { PrintingModule } from '#paper/rendering';
import { LetterImagesController } from './letter-images.controller.js';
import { LetterTemplatesController } from './letter-templates.controller.js';

@Module({
  imports: [PrintingModule],
  controllers: [LetterTemplatesController, LetterImagesController],
})
export class LetterTemplatesApiModule {}
