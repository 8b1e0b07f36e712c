import { Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import {
  CreateEmailTemplateDto,
  DeletedEmailTemplate,
  EmailTemplateReference,
  EmailTemplates,
  EmailTemplateSummary,
  EmailTemplateView,
  UpdateEmailTemplateDto,
} from '#email/templates';
import type { ListQuery } from '#platform/paging';
import { ApiListOf, ApiView } from '../http/api-docs.js';
import { AccountId, JsonBody, Route } from '../http/route.js';
import { UpdateBody } from '../http/update-body.js';

const WRITING = { bodyLimit: 8 * 1024 * 1024 };

@ApiTags('Email templates')
@Controller('templates')
export class EmailTemplatesController {
  constructor(private readonly templates: EmailTemplates) {}

  @Post()
  @Route(WRITING)
  @ApiOperation({ summary: 'Create a template, as a draft' })
  @ApiView(EmailTemplateReference, 201)
  create(@AccountId() accountId: string, @JsonBody(CreateEmailTemplateDto) body: unknown) {
    return this.templates.create(accountId, body);
  }

  @Get()
  @ApiOperation({ summary: 'List templates' })
  @ApiListOf(EmailTemplateSummary)
  list(@AccountId() accountId: string, @Query() query: ListQuery) {
    return this.templates.list(accountId, query);
  }

  @Get(':idOrAlias')
  @ApiOperation({ summary: "Get a template's latest version" })
  @ApiView(EmailTemplateView)
  get(@AccountId() accountId: string, @Param('idOrAlias') idOrAlias: string) {
    return this.templates.get(accountId, idOrAlias);
  }

  @Patch(':idOrAlias')
  @Route(WRITING)
  @ApiOperation({ summary: 'Change a template; emails use the change once it is published' })
  @ApiView(EmailTemplateReference)
  update(
    @AccountId() accountId: string,
    @Param('idOrAlias') idOrAlias: string,
    @UpdateBody(UpdateEmailTemplateDto, 'template_id') body: unknown,
  ) {
    return this.templates.update(accountId, idOrAlias, body);
  }

  @Post(':idOrAlias/publish')
  @HttpCode(200)
  @ApiOperation({ summary: "Publish a template's latest version" })
  @ApiView(EmailTemplateReference)
  publish(@AccountId() accountId: string, @Param('idOrAlias') idOrAlias: string) {
    return this.templates.publish(accountId, idOrAlias);
  }

  @Post(':idOrAlias/duplicate')
  @HttpCode(200)
  @ApiOperation({ summary: 'Copy a template into a new draft' })
  @ApiView(EmailTemplateReference)
  duplicate(@AccountId() accountId: string, @Param('idOrAlias') idOrAlias: string) {
    return this.templates.duplicate(accountId, idOrAlias);
  }

  @Delete(':idOrAlias')
  @ApiOperation({ summary: 'Delete a template' })
  @ApiView(DeletedEmailTemplate)
  remove(@AccountId() accountId: string, @Param('idOrAlias') idOrAlias: string) {
    return this.templates.remove(accountId, idOrAlias);
  }
}
