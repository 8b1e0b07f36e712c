import {
  applyDecorators,
  Controller,
  Get,
  HttpCode,
  Patch,
  Post,
  Query,
  Req,
  Res,
} from '@nestjs/common';
import { ApiBody, ApiHeader, ApiOperation, ApiQuery, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  Acceptor,
  EmailActions,
  EmailReference,
  EmailResolution,
  EmailRetry,
  Emails,
  EmailSummary,
  EmailView,
  MAX_JSON_BYTES,
  RescheduleDto,
  SendEmailDto,
  type SendRequest,
} from '#email/messages';
import { ResolveDto, RetryDto } from '#handover';
import type { Answer } from '#idempotency';
import type { ListQuery } from '#platform/paging';
import { ApiLike, ApiListOf, ApiView, EXAMPLE_ID } from '../http/api-docs.js';
import { holdFor } from '../http/admission.js';
import { headerOf, keyHeaderOf, setReplayHeaders } from '../http/idempotency-headers.js';
import { EmailAccountId, callerOf, Id, IdAfterInput, JsonBody, Route } from '../http/route.js';
import { UpdateBody } from '../http/update-body.js';

const SENDING = { access: 'sending', idempotent: true, bodyLimit: MAX_JSON_BYTES } as const;

const optionalHeader = (name: string, description: string) =>
  ApiHeader({ name, description, required: false });

const SendHeaders = () =>
  applyDecorators(
    optionalHeader(
      'Sendonce-On-Unknown',
      '"resend" allows one automatic resend; the default is "hold"',
    ),
    optionalHeader(
      'Sendonce-Expires-In',
      'Seconds after which the email fails rather than arrives late',
    ),
    optionalHeader(
      'Sendonce-Priority',
      '"high", "normal" or "bulk". The default is high with Sendonce-Expires-In, and bulk for batches, scheduled mail and mail with List-Unsubscribe',
    ),
  );

const sendRequestOf = (request: FastifyRequest): SendRequest => ({
  caller: callerOf(request),
  keyHeader: keyHeaderOf(request),
  header: (name) => headerOf(request, name),
  body: request.body,
});

function respond(reply: FastifyReply, answer: Answer): void {
  setReplayHeaders(reply, answer);
  void reply.status(200).type('application/json; charset=utf-8').send(answer.response);
}

@ApiTags('Emails')
@Controller('emails')
export class EmailsController {
  constructor(
    private readonly acceptor: Acceptor,
    private readonly emails: Emails,
    private readonly actions: EmailActions,
  ) {}

  @Post()
  @Route({ ...SENDING, hasAttachments: true })
  @SendHeaders()
  @ApiBody({ type: SendEmailDto })
  @ApiOperation({ summary: 'Send an email' })
  @ApiView(EmailReference)
  async send(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    respond(reply, await this.acceptor.send(sendRequestOf(request), () => holdFor(reply)));
  }

  @Post('batch')
  @Route(SENDING)
  @SendHeaders()
  @ApiHeader({ name: 'x-batch-validation', required: false, enum: ['strict', 'permissive'] })
  @ApiBody({ type: [SendEmailDto] })
  @ApiOperation({ summary: 'Send up to 100 emails' })
  @ApiLike({ data: [{ id: EXAMPLE_ID }] })
  async sendBatch(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    respond(reply, await this.acceptor.sendBatch(sendRequestOf(request), () => holdFor(reply)));
  }

  @Get()
  @ApiOperation({ summary: 'List emails' })
  @ApiListOf(EmailSummary)
  @ApiQuery({ name: 'to', required: false, description: 'Only those with this to, cc or bcc' })
  list(@EmailAccountId() accountId: string, @Query() query: ListQuery) {
    return this.emails.list(accountId, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get an email and the state of each recipient' })
  @ApiView(EmailView)
  get(@EmailAccountId() accountId: string, @Id('Email') id: string) {
    return this.emails.get(accountId, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Reschedule an email' })
  @ApiView(EmailReference)
  async update(
    @EmailAccountId() accountId: string,
    @IdAfterInput() id: string,
    @UpdateBody(RescheduleDto, 'email_id') body: unknown,
  ) {
    await this.actions.reschedule(accountId, id, body);
    return { object: 'email' as const, id };
  }

  @Post(':id/cancel')
  @HttpCode(200)
  @ApiOperation({ summary: 'Cancel an email that has not been handed over' })
  @ApiView(EmailReference)
  async cancel(@EmailAccountId() accountId: string, @Id('Email') id: string) {
    await this.actions.cancel(accountId, id);
    return { object: 'email' as const, id };
  }

  @Post(':id/retry')
  @HttpCode(200)
  @ApiOperation({ summary: 'Send a failed or bounced email again, to those known not to have it' })
  @ApiView(EmailRetry)
  async retry(
    @EmailAccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(RetryDto) body: unknown,
  ) {
    return { object: 'email' as const, id, retried: await this.actions.retry(accountId, id, body) };
  }

  @Post(':id/resolve')
  @HttpCode(200)
  @ApiOperation({ summary: 'Settle an unknown email' })
  @ApiView(EmailResolution)
  async resolve(
    @EmailAccountId() accountId: string,
    @IdAfterInput() id: string,
    @JsonBody(ResolveDto) body: unknown,
  ) {
    return {
      object: 'email' as const,
      id,
      resolved: await this.actions.resolve(accountId, id, body),
    };
  }
}
