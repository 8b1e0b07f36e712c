import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { In } from 'typeorm';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { withLiveAccount } from '#platform/ids';
import { LetterAsset } from './letter-asset.entity.js';
import type { Asset } from './press/job.js';

export const MAX_ASSET_BYTES = 5 * 1024 * 1024;

/** Letterheads and images. They never change, so a copy in memory is never stale. */
@Injectable()
export class LetterAssets {
  private readonly loaded = new LRUCache<string, Asset>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: ({ bytes }) => bytes.length,
  });

  constructor(private readonly db: Database) {}

  /** Deleted ones too: a campaign may still print them. */
  async load(accountId: string, id: string): Promise<Asset> {
    const known = this.loaded.get(accountId + id);
    if (known) return known;
    const asset = await this.db.repository(LetterAsset).findOne({
      select: { id: true, bytes: true, width: true, height: true, pageCount: true },
      where: { accountId: In(withLiveAccount(accountId)), id },
    });
    if (!asset) throw notFound('Asset');
    this.loaded.set(accountId + id, asset);
    return asset;
  }
}
