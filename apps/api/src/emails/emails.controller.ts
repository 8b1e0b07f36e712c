import { Body, Controller, Get, HttpCode, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Acceptor, Emails, type SendRequest } from '#email';
import { ResolveDto, type Answer } from '#idempotency';
import { headerOf, keyHeaderOf, sayIfReplayed } from '../http/keyed.js';
import { AccountId, callerOf, Id, Route } from '../http/route.js';

const SENDING = { access: 'sending', idempotent: true, bodyLimit: 10 * 1024 * 1024 } as const;

const sendRequestOf = (request: FastifyRequest): SendRequest => ({
  caller: callerOf(request),
  keyHeader: keyHeaderOf(request),
  header: (name) => headerOf(request, name),
  body: request.body,
});

function respond(reply: FastifyReply, answer: Answer): void {
  sayIfReplayed(reply, answer);
  void reply.status(200).type('application/json; charset=utf-8').send(answer.response);
}

@Controller('emails')
export class EmailsController {
  constructor(
    private readonly acceptor: Acceptor,
    private readonly emails: Emails,
  ) {}

  @Post()
  @Route(SENDING)
  async send(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    respond(reply, await this.acceptor.send(sendRequestOf(request)));
  }

  @Post('batch')
  @Route(SENDING)
  async sendBatch(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    respond(reply, await this.acceptor.sendBatch(sendRequestOf(request)));
  }

  @Get(':id')
  get(@AccountId() accountId: string, @Id('Email') id: string) {
    return this.emails.get(accountId, id);
  }

  @Post(':id/resolve')
  @HttpCode(200)
  async resolve(@AccountId() accountId: string, @Id('Email') id: string, @Body() dto: ResolveDto) {
    return { object: 'email', id, resolved: await this.emails.resolve(accountId, id, dto) };
  }
}
