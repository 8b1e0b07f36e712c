import { Injectable } from '@nestjs/common';
import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional, IsString } from 'class-validator';
import { Recipients, type PostalAddress } from '#paper/recipients';
import { Refusal } from '#platform/errors';
import { validated } from '#platform/validation';
import { LetterRenderer } from './letter-renderer.js';
import { designOf, LetterTemplates } from './letter-templates.js';
import type { Paper } from './letter.js';

export class ProofQuery {
  @ApiPropertyOptional({
    format: 'uuid',
    description: 'Left out, the proof is for a sample recipient.',
  })
  @IsOptional()
  @IsString()
  recipientId?: string;

  @ApiPropertyOptional({ description: 'Adds a QR code with this link.' })
  @IsOptional()
  @IsString()
  qrUrl?: string;
}

const SAMPLES: Record<Paper, PostalAddress> = {
  'us-letter': {
    name: 'Sample Recipient',
    company: 'Example Inc.',
    addressLine1: '123 Example Street',
    addressLine2: 'Suite 4',
    city: 'Springfield',
    state: 'IL',
    postalCode: '62701',
    country: 'US',
  },
  a4: {
    name: 'Sample Recipient',
    company: 'Beispiel GmbH',
    addressLine1: 'Beispielstraße 12',
    addressLine2: 'Haus 4',
    city: 'München',
    state: 'Bayern',
    postalCode: '80331',
    country: 'DE',
  },
};

/** One letter as it would print. Nothing is stored or sent. */
@Injectable()
export class Proofs {
  constructor(
    private readonly templates: LetterTemplates,
    private readonly recipients: Recipients,
    private readonly renderer: LetterRenderer,
  ) {}

  async pdf(accountId: string, templateId: string, query: unknown): Promise<Buffer> {
    const { recipientId, qrUrl } = validated(ProofQuery, query);
    const template = await this.templates.find(accountId, templateId);
    const recipient = recipientId
      ? await this.recipients.get(accountId, recipientId)
      : SAMPLES[template.paper];
    const letter = { id: 'proof', recipient, qrUrl, sample: !recipientId };
    const { pdf, faults } = await this.renderer.render(designOf(template, accountId), [letter]);
    if (pdf) return pdf;
    throw new Refusal(422, 'cannot_print', faults[0]?.reason ?? '');
  }
}
