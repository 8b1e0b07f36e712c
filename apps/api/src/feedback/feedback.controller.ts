import { applyDecorators, Controller, HttpCode, Post, Query, Res } from '@nestjs/common';
import {
  ApiBody,
  ApiConsumes,
  ApiOperation,
  ApiQuery,
  ApiSecurity,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { MAX_ENCODED_BYTES } from '#email/messages';
import { READ_MAIL_BYTES, type ReportingProvider } from '#email/reports';
import { invalid } from '#platform/errors';
import { Outbound } from '#platform/http-client';
import { ApiLike, schemaOf } from '../http/api-docs.js';
import { readBody, readEvents } from './body.js';
import { ReportInbox } from './report-inbox.js';
import { confirmSubscription, isSubscriptionRequest } from './sns-subscription.js';

const TakesReports = (path: string, summary: string) =>
  applyDecorators(
    Post(path),
    HttpCode(200),
    ApiSecurity('feedback'),
    ApiOperation({
      summary,
      description: 'Answers 200 once the reports are committed, even if they match no email.',
    }),
    ApiLike({ reports: 1 }),
  );

const TakesEvents = (provider: ReportingProvider, name: string, example: object) =>
  applyDecorators(
    TakesReports(provider, `Take events from ${name}`),
    ApiBody({
      description: "The provider's own body, of which this shows only the start",
      schema: { ...schemaOf(example), example },
    }),
  );

const Reply = () => Res({ passthrough: true });

/** `guardFeedback` covers these routes. */
@ApiTags('Feedback')
@Controller('feedback')
export class FeedbackController {
  constructor(
    private readonly inbox: ReportInbox,
    private readonly outbound: Outbound,
  ) {}

  @TakesEvents('ses', 'Amazon SES, through SNS', { Type: 'Notification', Message: '{}' })
  async ses(@Reply() reply: FastifyReply) {
    const body = await readEvents(reply);
    if (!isSubscriptionRequest(body)) return { reports: await this.inbox.takeEvents('ses', body) };
    await confirmSubscription(body, this.outbound);
    return { reports: 0 };
  }

  @TakesEvents('postmark', 'Postmark', { RecordType: 'Delivery' })
  postmark(@Reply() reply: FastifyReply) {
    return this.takeEvents('postmark', reply);
  }

  @TakesEvents('mailgun', 'Mailgun', { 'event-data': { event: 'delivered' } })
  mailgun(@Reply() reply: FastifyReply) {
    return this.takeEvents('mailgun', reply);
  }

  @TakesEvents('sendgrid', 'SendGrid', [{ event: 'delivered' }])
  sendgrid(@Reply() reply: FastifyReply) {
    return this.takeEvents('sendgrid', reply);
  }

  @TakesEvents('brevo', 'Brevo', { event: 'delivered' })
  brevo(@Reply() reply: FastifyReply) {
    return this.takeEvents('brevo', reply);
  }

  @TakesReports('mail', "Take a bounce or complaint from a mail server's pipe")
  @ApiQuery({ name: 'to', type: String, description: 'The signed address that it came to' })
  @ApiConsumes('message/rfc822')
  @ApiBody({ schema: { type: 'string', format: 'binary' } })
  async mail(@Query('to') to: unknown, @Reply() reply: FastifyReply) {
    if (typeof to !== 'string' || !to)
      throw invalid('to', 'Give the one address that the message came to, as ?to=');
    const message = await readBody(reply, MAX_ENCODED_BYTES, READ_MAIL_BYTES);
    return { reports: await this.inbox.takeMail(message, to) };
  }

  private async takeEvents(provider: ReportingProvider, reply: FastifyReply) {
    return { reports: await this.inbox.takeEvents(provider, await readEvents(reply)) };
  }
}
