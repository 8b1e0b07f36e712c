import { Injectable } from '@nestjs/common';
import { ArrayContains, In, IsNull } from 'typeorm';
import { assertMayChange } from '#accounts';
import { Database } from '#platform/database';
import { notFound, Refusal } from '#platform/errors';
import { newId, withLiveAccount } from '#platform/ids';
import { entityReader, pageOf, type Page } from '#platform/paging';
import { LetterAsset } from './letter-asset.entity.js';
import { LetterPresses } from './letter-presses.js';
import { LetterTemplate } from './letter-template.entity.js';
import { imageView, type LetterImageView } from './views.js';

/** Those that its templates may show, which for a test key include the live ones. */
export const imagesOf = (accountId: string) => ({
  accountId: In(withLiveAccount(accountId)),
  kind: 'image' as const,
  deletedAt: IsNull(),
});

/** Pictures that a template's body can show, such as a signature. */
@Injectable()
export class LetterImages {
  constructor(
    private readonly db: Database,
    private readonly presses: LetterPresses,
  ) {}

  create(accountId: string, name: string, read: () => Promise<Buffer>): Promise<LetterImageView> {
    return this.presses.inTurn(accountId, async () => {
      const bytes = await read();
      const size = await this.presses.inspect(accountId, 'file', 'inspectImage', bytes);
      const assets = this.db.repository(LetterAsset);
      const image = assets.create({
        ...size,
        id: newId(),
        accountId,
        kind: 'image',
        name,
        bytes,
        createdAt: new Date(),
      });
      await assets.insert(image);
      return imageView(image);
    });
  }

  async get(accountId: string, id: string): Promise<LetterImageView> {
    return imageView(await this.find(accountId, id));
  }

  list(accountId: string, query: unknown): Promise<Page<LetterImageView>> {
    const assets = this.db.repository(LetterAsset);
    return pageOf(query, entityReader(assets, imagesOf(accountId), imageView));
  }

  async delete(accountId: string, id: string): Promise<void> {
    assertMayChange(accountId, await this.find(accountId, id), 'image');
    const template = await this.db
      .repository(LetterTemplate)
      .findOneBy({ accountId, imageIds: ArrayContains([id]) });
    if (template) {
      throw new Refusal(
        409,
        'image_in_use',
        `The template "${template.name}" (${template.id}) shows this image`,
      );
    }
    await this.db.repository(LetterAsset).update({ accountId, id }, { deletedAt: new Date() });
  }

  private async find(accountId: string, id: string): Promise<LetterAsset> {
    const image = await this.db.repository(LetterAsset).findOneBy({ ...imagesOf(accountId), id });
    if (!image) throw notFound('Image');
    return image;
  }
}
