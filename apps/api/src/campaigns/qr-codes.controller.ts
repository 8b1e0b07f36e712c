import { Body, Controller, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { CreateQrCodeDto, DestinationDto, QrCodes } from '#paper/campaigns';
import { PageQuery } from '#platform/paging';
import { ApiData, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { QrCode } from './views.js';

@ApiTags('QR codes')
@Controller('api/v1/qr-codes')
export class QrCodesController {
  constructor(private readonly codes: QrCodes) {}

  @Post()
  @ApiOperation({ summary: 'Give a campaign its QR code', description: 'A second one is a 409.' })
  @ApiData(QrCode, 201)
  async create(@AccountId() accountId: string, @Body() body: CreateQrCodeDto) {
    return { data: await this.codes.create(accountId, body) };
  }

  @Get()
  @ApiOperation({ summary: 'List QR codes, newest first' })
  @ApiPage(QrCode)
  list(@AccountId() accountId: string, @Query() query: PageQuery) {
    return this.codes.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a QR code, with its scans' })
  @ApiData(QrCode)
  async get(@AccountId() accountId: string, @Id('QR code') id: string) {
    return { data: await this.codes.get(accountId, id) };
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change where a QR code leads, even after printing' })
  @ApiData(QrCode)
  async update(
    @AccountId() accountId: string,
    @Id('QR code') id: string,
    @Body() body: DestinationDto,
  ) {
    return { data: await this.codes.update(accountId, id, body) };
  }
}
