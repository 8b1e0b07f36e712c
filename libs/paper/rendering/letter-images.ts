import { Injectable } from '@nestjs/common';
import { ArrayContains, IsNull, LessThan } from 'typeorm';
import { Database } from '#platform/database';
import { notFound, Refusal } from '#platform/errors';
import { newId } from '#platform/ids';
import { pageOf, type Page, type PageQuery } from '#platform/paging';
import { LetterAsset } from './letter-asset.entity.js';
import { LetterPresses } from './letter-presses.js';
import { LetterTemplate } from './letter-template.entity.js';

export const imagesOf = (accountId: string) => ({
  accountId,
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

  async create(accountId: string, name: string, bytes: Buffer): Promise<LetterAsset> {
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
    return image;
  }

  async get(accountId: string, id: string): Promise<LetterAsset> {
    const image = await this.db.repository(LetterAsset).findOneBy({ ...imagesOf(accountId), id });
    if (!image) throw notFound('Image');
    return image;
  }

  list(accountId: string, query: PageQuery): Promise<Page<LetterAsset>> {
    return pageOf(query, ({ cursor, take }) =>
      this.db.repository(LetterAsset).find({
        where: { ...imagesOf(accountId), ...(cursor && { id: LessThan(cursor) }) },
        order: { id: 'DESC' },
        take,
      }),
    );
  }

  async delete(accountId: string, id: string): Promise<void> {
    await this.get(accountId, id);
    const user = await this.db
      .repository(LetterTemplate)
      .findOneBy({ accountId, imageIds: ArrayContains([id]) });
    if (user) {
      throw new Refusal(
        409,
        'image_in_use',
        `The template "${user.name}" (${user.id}) shows this image`,
      );
    }
    await this.db.repository(LetterAsset).update({ accountId, id }, { deletedAt: new Date() });
  }
}
