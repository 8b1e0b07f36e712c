import { Module } from '@nestjs/common';
import { RecipientsModule } from '#paper/recipients';
import { LetterDocuments } from './documents/letter-documents.js';
import { TemplateDocuments } from './documents/template-documents.js';
import { KeptFiles } from './kept-files.js';
import { LetterAssets } from './letter-assets.js';
import { LetterImages } from './letter-images.js';
import { LetterPresses } from './letter-presses.js';
import { LetterRenderer } from './letter-renderer.js';
import { LetterTemplates } from './letter-templates.js';
import { Proofs } from './proofs.js';
import { StandbyPress } from './standby-press.js';
import { TemplateChecks } from './template-checks.js';

const services = [
  KeptFiles,
  LetterDocuments,
  LetterImages,
  LetterRenderer,
  LetterTemplates,
  Proofs,
];

@Module({
  imports: [RecipientsModule],
  providers: [
    ...services,
    LetterAssets,
    LetterPresses,
    StandbyPress,
    TemplateChecks,
    TemplateDocuments,
  ],
  exports: services,
})
export class RenderingModule {}
