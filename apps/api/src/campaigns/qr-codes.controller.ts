import { Controller, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { CreateQrCodeDto, DestinationDto, QrCodes, QrCodeView } from '#paper/campaigns';
import { ApiData, ApiPage } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput, JsonBody } from '../http/route.js';

@ApiTags('QR codes')
@Controller('api/v1/qr-codes')
export class QrCodesController {
  constructor(private readonly codes: QrCodes) {}

  @Post()
  @ApiOperation({ summary: 'Give a campaign its QR code', description: 'A second one is a 409.' })
  @ApiData(QrCodeView, 201)
  async create(@AccountId() accountId: string, @JsonBody(CreateQrCodeDto) body: unknown) {
    return { data: await this.codes.create(accountId, body) };
  }

  @Get()
  @ApiOperation({ summary: 'List QR codes, newest first' })
  @ApiPage(QrCodeView)
  list(@AccountId() accountId: string, @Query() query: unknown) {
    return this.codes.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a QR code, with its scans' })
  @ApiData(QrCodeView)
  async get(@AccountId() accountId: string, @Id('QR code') id: string) {
    return { data: await this.codes.get(accountId, id) };
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change where a QR code leads, even after printing' })
  @ApiData(QrCodeView)
  async update(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(DestinationDto) body: unknown,
  ) {
    return { data: await this.codes.update(accountId, id, body) };
  }
}
