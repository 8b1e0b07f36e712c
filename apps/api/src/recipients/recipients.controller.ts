import { Controller, Delete, Get, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiOperation, ApiTags, PartialType } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import {
  NewRecipientDto,
  RecipientDto,
  Recipients,
  RecipientsQuery,
  RecipientView,
} from '#paper/recipients';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput, JsonBody } from '../http/route.js';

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
    @JsonBody(NewRecipientDto) body: unknown,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const { recipient, created } = await this.recipients.create(accountId, body);
    reply.status(created ? 201 : 200);
    return { data: recipient };
  }

  @Get()
  @ApiOperation({ summary: 'List recipients, in the order they were added' })
  @ApiPage(RecipientView, RecipientsQuery)
  page(@AccountId() accountId: string, @Query() query: unknown) {
    return this.recipients.page(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a recipient' })
  @ApiData(RecipientView)
  async get(@AccountId() accountId: string, @Id('Recipient') id: string) {
    return { data: await this.recipients.get(accountId, id) };
  }

  @Patch(':id')
  @ApiOperation({
    summary: 'Change a recipient',
    description: '`fields` are merged; null removes one.',
  })
  @ApiData(RecipientView)
  async update(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(RecipientChanges) body: unknown,
  ) {
    return { data: await this.recipients.update(accountId, id, body) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a recipient' })
  @ApiDeleted()
  async delete(@AccountId() accountId: string, @Id('Recipient') id: string) {
    await this.recipients.delete(accountId, id);
    return { data: { id, deleted: true } };
  }
}
