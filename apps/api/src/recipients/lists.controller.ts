import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { ListDto, Lists } from '#paper/recipients';
import { PageQuery } from '#platform/paging';
import { ApiData, ApiDeleted, ApiPage } from '../http/api-docs.js';
import { AccountId, Id } from '../http/route.js';
import { listView, ListView, viewPage } from './views.js';

@ApiTags('Lists')
@Controller('api/v1/lists')
export class ListsController {
  constructor(private readonly lists: Lists) {}

  @Post()
  @ApiOperation({ summary: 'Create a list' })
  @ApiData(ListView, 201)
  async create(@AccountId() accountId: string, @Body() body: ListDto) {
    return { data: listView(await this.lists.create(accountId, body)) };
  }

  @Get()
  @ApiOperation({ summary: 'List lists, newest first' })
  @ApiPage(ListView)
  async page(@AccountId() accountId: string, @Query() query: PageQuery) {
    return viewPage(await this.lists.page(accountId, query), listView);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a list' })
  @ApiData(ListView)
  async get(@AccountId() accountId: string, @Id('List') id: string) {
    return { data: listView(await this.lists.get(accountId, id)) };
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Rename a list' })
  @ApiData(ListView)
  async rename(@AccountId() accountId: string, @Id('List') id: string, @Body() body: ListDto) {
    return { data: listView(await this.lists.rename(accountId, id, body)) };
  }

  @Delete(':id')
  @ApiOperation({ summary: 'Delete a list and its recipients' })
  @ApiDeleted()
  async delete(@AccountId() accountId: string, @Id('List') id: string) {
    await this.lists.delete(accountId, id);
    return { data: { id, deleted: true } };
  }
}
