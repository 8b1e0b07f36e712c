import { Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { CreateEmailTemplateDto, EmailTemplates, UpdateEmailTemplateDto } from '#email/templates';
import type { ListQuery } from '#platform/paging';
import { ApiLike, ApiListOf, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, JsonBody, Route } from '../http/route.js';

const WRITING = { bodyLimit: 8 * 1024 * 1024 };
const TIMES = { created_at: EXAMPLE_TIME, updated_at: EXAMPLE_TIME };
const REFERENCE = { object: 'template', id: EXAMPLE_ID };
const LISTED = {
  id: EXAMPLE_ID,
  name: 'Order shipped',
  alias: 'order-shipped',
  status: 'published',
  published_at: EXAMPLE_TIME,
  ...TIMES,
};
const TEMPLATE = {
  ...REFERENCE,
  ...LISTED,
  current_version_id: EXAMPLE_ID,
  has_unpublished_versions: false,
  from: 'Acme <orders@example.com>',
  reply_to: null,
  subject: 'Your {{{PRODUCT}}} has shipped',
  html: '<p>Your {{{PRODUCT}}} has shipped.</p>',
  text: null,
  variables: [{ key: 'PRODUCT', type: 'string', fallback_value: 'order', ...TIMES }],
};

@ApiTags('Email templates')
@Controller('templates')
export class EmailTemplatesController {
  constructor(private readonly templates: EmailTemplates) {}

  @Post()
  @Route(WRITING)
  @ApiOperation({ summary: 'Create a template, as a draft' })
  @ApiLike(REFERENCE, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateEmailTemplateDto) body: unknown) {
    return this.templates.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List templates' })
  @ApiListOf(LISTED)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.templates.list(accountId, query);
  }

  @Get(':idOrAlias')
  @ApiOperation({ summary: "Get a template's latest version" })
  @ApiLike(TEMPLATE)
  get(@AccountId() accountId: string, @Param('idOrAlias') handle: string) {
    return this.templates.get(accountId, handle);
  }

  @Patch(':idOrAlias')
  @Route(WRITING)
  @ApiOperation({ summary: 'Change a template; emails use the change once it is published' })
  @ApiLike(REFERENCE)
  update(
    @AccountId() accountId: string,
    @Param('idOrAlias') handle: string,
    @JsonBody(UpdateEmailTemplateDto) body: unknown,
  ) {
    return this.templates.update(accountId, handle, body);
  }

  @Post(':idOrAlias/publish')
  @HttpCode(200)
  @ApiOperation({ summary: "Publish a template's latest version" })
  @ApiLike(REFERENCE)
  publish(@AccountId() accountId: string, @Param('idOrAlias') handle: string) {
    return this.templates.publish(accountId, handle);
  }

  @Post(':idOrAlias/duplicate')
  @HttpCode(200)
  @ApiOperation({ summary: 'Copy a template into a new draft' })
  @ApiLike(REFERENCE)
  duplicate(@AccountId() accountId: string, @Param('idOrAlias') handle: string) {
    return this.templates.duplicate(accountId, handle);
  }

  @Delete(':idOrAlias')
  @ApiOperation({ summary: 'Delete a template' })
  @ApiLike({ ...REFERENCE, deleted: true })
  remove(@AccountId() accountId: string, @Param('idOrAlias') handle: string) {
    return this.templates.remove(accountId, handle);
  }
}
