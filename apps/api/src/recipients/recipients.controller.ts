import { Body, Controller, Delete, Get, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiBody, ApiOperation, ApiTags, PartialType } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { NewRecipientDto, RecipientDto, Recipients, RecipientsQuery } from '#paper/recipients';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { recipientView, RecipientView, viewPage } from './views.js';

class RecipientChanges extends PartialType(RecipientDto) {}

@ApiTags('Recipients')
@Controller('api/v1/recipients')
export class RecipientsController {
  constructor(private readonly recipients: Recipients) {}

  @Post()
  @ApiOperation({
    summary: 'Add a recipient to a list',
    description: '200 if `dedupe` found them there.',
  })
  @ApiData(RecipientView, 201)
  @ApiData(RecipientView)
  async create(
    @AccountId() accountId: string,
    @Body() body: NewRecipientDto,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const { recipient, created } = await this.recipients.create(accountId, body);
    reply.status(created ? 201 : 200);
    return { data: recipientView(recipient) };
  }

  @Get()
  @ApiOperation({ summary: 'List recipients, in the order they were added' })
  @ApiPage(RecipientView)
  async page(@AccountId() accountId: string, @Query() query: RecipientsQuery) {
    return viewPage(await this.recipients.page(accountId, query), recipientView);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a recipient' })
  @ApiData(RecipientView)
  async get(@AccountId() accountId: string, @Id('Recipient') id: string) {
    return { data: recipientView(await this.recipients.get(accountId, id)) };
  }

  @Patch(':id')
  @ApiOperation({
    summary: 'Change a recipient',
    description: '`fields` are merged; null removes one.',
  })
  @ApiBody({ type: RecipientChanges })
  @ApiData(RecipientView)
  async update(
    @AccountId() accountId: string,
    @Id('Recipient') id: string,
    @Body() body: RecipientDto,
  ) {
    return { data: recipientView(await this.recipients.update(accountId, id, body)) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a recipient' })
  @ApiDeleted()
  async delete(@AccountId() accountId: string, @Id('Recipient') id: string) {
    await this.recipients.delete(accountId, id);
    return { data: { id, deleted: true } };
  }
}
