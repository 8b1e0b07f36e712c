import { Controller, Delete, Get, Post, Query, Req } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { LetterImages, LetterImageView, MAX_ASSET_BYTES } from '#paper/rendering';
import { invalid, Refusal } from '#platform/errors';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { bytesOf, withUpload } from '../http/upload.js';

const FORM = { fileField: 'file', maxBytes: MAX_ASSET_BYTES };

@ApiTags('Letter images')
@Controller('api/v1/images')
export class LetterImagesController {
  constructor(private readonly images: LetterImages) {}

  @Post()
  @ApiOperation({ summary: 'Upload a PNG or JPEG image for letters' })
  @ApiConsumes('multipart/form-data')
  @ApiBody({
    schema: { required: ['file'], properties: { file: { type: 'string', format: 'binary' } } },
  })
  @ApiData(LetterImageView, 201)
  create(@AccountId() accountId: string, @Req() request: FastifyRequest) {
    return withUpload(request, FORM, async ({ fields, file }) => {
      if (fields instanceof Refusal) throw fields;
      if (!file)
        throw invalid(
          'file',
          'Send the image as the multipart field `file`',
          'missing_required_field',
        );
      return {
        data: await this.images.create(accountId, file.filename, () => bytesOf(file)),
      };
    });
  }

  @Get()
  @ApiOperation({ summary: 'List images, newest first' })
  @ApiPage(LetterImageView)
  list(@AccountId() accountId: string, @Query() query: unknown) {
    return this.images.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get an image' })
  @ApiData(LetterImageView)
  async get(@AccountId() accountId: string, @Id('Image') id: string) {
    return { data: await this.images.get(accountId, id) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete an image that no template shows' })
  @ApiDeleted()
  async delete(@AccountId() accountId: string, @Id('Image') id: string) {
    await this.images.delete(accountId, id);
    return { data: { id, deleted: true } };
  }
}
