import { Injectable } from '@nestjs/common';
import { Settings } from '#platform/config';
import { idToken } from '#platform/signed-tokens';
import type { QrCodeView } from './qr-code-view.js';
import type { QrCode } from './qr-code.entity.js';

type Signer = Pick<QrCode, 'secret'>;

/** `id` is that of a letter, or of the code itself. */
export const tokenFor = ({ secret }: Signer, id: string) => idToken(secret, id);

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
