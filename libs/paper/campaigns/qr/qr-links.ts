import { Injectable } from '@nestjs/common';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { Settings } from '#platform/config';
import type { QrCodeView } from './qr-code-view.js';
import type { QrCode } from './qr-code.entity.js';

/** 64 bits cannot be guessed over HTTP, and every further character makes the printed code denser. */
const SIGNATURE_BYTES = 8;
const TOKEN = /^[\w-]{32}$/;

type Signer = Pick<QrCode, 'secret'>;

/** An id (of a letter, or of the code itself) and its signature. */
export function tokenFor({ secret }: Signer, id: string): string {
  const bytes = Buffer.from(id.replaceAll('-', ''), 'hex');
  const signature = createHmac('sha256', secret).update(bytes).digest();
  return Buffer.concat([bytes, signature.subarray(0, SIGNATURE_BYTES)]).toString('base64url');
}

/** The id that a token claims to be for, in a form that Postgres reads as a UUID. */
export const idIn = (token: string) =>
  TOKEN.test(token) ? Buffer.from(token, 'base64url').toString('hex', 0, 16) : undefined;

export const isSigned = (signer: Signer, id: string, token: string) =>
  timingSafeEqual(Buffer.from(tokenFor(signer, id)), Buffer.from(token));

@Injectable()
export class QrLinks {
  constructor(private readonly settings: Settings) {}

  /** Without `PUBLIC_URL` nobody could reach a tracked link, so the destination itself is printed. */
  linkFor(code: Pick<QrCode, 'secret' | 'url'>, id: string): string {
    return this.tracked(code, id) ?? code.url;
  }

  view(code: QrCode): QrCodeView {
    const { id, campaignId, url, scans, onLetters, createdAt, updatedAt } = code;
    return {
      id,
      campaignId,
      url,
      trackingUrl: this.tracked(code, id),
      imageUrl: `${this.settings.publicUrl ?? ''}/q/${tokenFor(code, id)}/image.png`,
      scans,
      onLetters,
      createdAt,
      updatedAt,
    };
  }

  private tracked(code: Signer, id: string): string | null {
    const { publicUrl } = this.settings;
    return publicUrl ? `${publicUrl}/q/${tokenFor(code, id)}` : null;
  }
}
