import { Module } from '@nestjs/common';
import { LetterAssets } from './letter-assets.js';
import { LetterPresses } from './letter-presses.js';
import { LetterRenderer } from './letter-renderer.js';
import { LetterTemplates } from './letter-templates.js';

const services = [LetterAssets, LetterRenderer, LetterTemplates];

@Module({ providers: [...services, LetterPresses], exports: services })
export class PrintingModule {}
