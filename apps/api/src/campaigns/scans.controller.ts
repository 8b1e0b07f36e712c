import { Controller, Get, Header, Param, Redirect, Req, StreamableFile } from '@nestjs/common';
import { ApiFoundResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { QrCodes } from '#paper/campaigns';
import { ApiFile } from '../http/api-docs.js';
import { Route } from '../http/route.js';

/** The signed token is the only credential: these links are printed on paper. */
@ApiTags('QR codes')
@Controller('q/:token')
export class ScansController {
  constructor(private readonly codes: QrCodes) {}

  @Get()
  @Route({ access: 'public' })
  @Redirect()
  @Header('Cache-Control', 'no-store')
  @ApiOperation({ summary: 'Count a scan and go to the destination', security: [] })
  @ApiFoundResponse({ description: "To the code's url" })
  async follow(@Param('token') token: string, @Req() { method }: FastifyRequest) {
    return { url: await this.codes.follow(token, { count: method === 'GET' }) };
  }

  @Get('image.png')
  @Route({ access: 'public' })
  @ApiOperation({ summary: 'Get a QR code as an image', security: [] })
  @ApiFile('image/png')
  async image(@Param('token') token: string) {
    return new StreamableFile(await this.codes.image(token), { type: 'image/png' });
  }
}
