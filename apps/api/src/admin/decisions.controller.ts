import { Get, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Emails } from '#email/messages';
import { ResolveDto } from '#handover';
import { EmailTraces, Finder, PaperTraces } from '#monitoring';
import { Decisions } from '#paper/campaigns';
import { validated } from '#platform/validation';
import { Id } from '../http/route.js';
import { Asked, ConsoleController, goBack, pageAt, Posted, show, type Form } from './pages.js';

/** A form names the attempt that it showed, so a second click or an old tab decides nothing. */
const choiceIn = ({ action, attempt }: Form) =>
  validated(ResolveDto, { action, attempt: Number(attempt) });

@ConsoleController('decisions')
export class DecisionsController {
  constructor(
    private readonly finder: Finder,
    private readonly emailTraces: EmailTraces,
    private readonly paperTraces: PaperTraces,
    private readonly emails: Emails,
    private readonly decisions: Decisions,
  ) {}

  @Get()
  async list(@Res() reply: FastifyReply, @Asked() { emailCursor, batchCursor }: Form) {
    return show(reply, 'decisions', {
      emails: await this.emailTraces.list({ state: 'unknown' }, pageAt(emailCursor, '25')),
      batches: await this.paperTraces.unknownBatches(pageAt(batchCursor, '25')),
    });
  }

  @Post('emails/:id')
  async email(@Res() reply: FastifyReply, @Id('Email') id: string, @Posted() form: Form) {
    await this.emails.resolve(await this.finder.ownerOf(id, 'email'), id, choiceIn(form));
    return goBack(reply, form.next);
  }

  @Post('letters/:id')
  async letter(@Res() reply: FastifyReply, @Id('Letter') id: string, @Posted() form: Form) {
    const accountId = await this.finder.ownerOf(id, 'letter', 'batch');
    await this.decisions.resolveLetter(accountId, id, choiceIn(form));
    return goBack(reply, form.next);
  }
}
