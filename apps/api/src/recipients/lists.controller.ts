import { Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { ListDto, Lists, ListView } from '#paper/recipients';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id, IdAfterInput, JsonBody } from '../http/route.js';

@ApiTags('Lists')
@Controller('api/v1/lists')
export class ListsController {
  constructor(private readonly lists: Lists) {}

  @Post()
  @ApiOperation({ summary: 'Create a list' })
  @ApiData(ListView, 201)
  async create(@AccountId() accountId: string, @JsonBody(ListDto) body: unknown) {
    return { data: await this.lists.create(accountId, body) };
  }

  @Get()
  @ApiOperation({ summary: 'List lists, newest first' })
  @ApiPage(ListView)
  page(@AccountId() accountId: string, @Query() query: unknown) {
    return this.lists.page(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a list' })
  @ApiData(ListView)
  async get(@AccountId() accountId: string, @Id('List') id: string) {
    return { data: await this.lists.get(accountId, id) };
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Rename a list' })
  @ApiData(ListView)
  async rename(
    @AccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(ListDto) body: unknown,
  ) {
    return { data: await this.lists.rename(accountId, id, body) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a list and its recipients' })
  @ApiDeleted()
  async delete(@AccountId() accountId: string, @Id('List') id: string) {
    await this.lists.delete(accountId, id);
    return { data: { id, deleted: true } };
  }
}
