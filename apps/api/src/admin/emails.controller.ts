import { Get, Param, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Accounts } from '#accounts';
import { EmailActions, Emails } from '#email/messages';
import { EmailTraces, MessageFinder } from '#monitoring';
import { notFound } from '#platform/errors';
import { Id } from '../http/route.js';
import { EmailPreview } from './email-preview.js';
import {
  BodyForm,
  QueryForm,
  ConsoleController,
  goTo,
  pageAt,
  queryOf,
  refusalOf,
  show,
  showRefused,
  type Form,
} from './pages.js';

/** Sent with the message itself, so that it holds when the frame is opened as a page too. */
const SANDBOX =
  "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; img-src data:; " +
  "font-src data:; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; " +
  "frame-ancestors 'self'";

@ConsoleController('emails')
export class EmailPagesController {
  constructor(
    private readonly accounts: Accounts,
    private readonly emails: Emails,
    private readonly actions: EmailActions,
    private readonly traces: EmailTraces,
    private readonly messages: EmailPreview,
    private readonly finder: MessageFinder,
  ) {}

  @Get()
  async list(@Res() reply: FastifyReply, @QueryForm() query: Form) {
    const state = (['failed', 'unknown'] as const).find((one) => one === query.state);
    const account = query.account && !state ? await this.accounts.find(query.account) : undefined;
    return show(reply, 'emails', {
      state,
      account,
      query: queryOf({ state, account: account?.id }),
      emails: await this.traces.list({ state, accountId: account?.id }, pageAt(query.cursor)),
    });
  }

  @Get(':id')
  async one(@Res() reply: FastifyReply, @Id('Email') id: string) {
    return show(reply, 'email', await this.pageOf(id));
  }

  /**
   * The form names the attempt that it showed, so a second click or an old tab sends nothing. It is
   * posted to the email's own address, from which the page that answers goes on updating itself.
   */
  @Post(':id')
  async retry(@Res() reply: FastifyReply, @Id('Email') id: string, @BodyForm() form: Form) {
    const accountId = await this.finder.ownerOf(id, 'email');
    const attempt = Number(form.attempt);
    try {
      const retried = await this.actions.retry(accountId, id, { attempt });
      const page = await this.pageOf(id);
      const isAsShown = page.email.canRetry && page.email.attempt === attempt;
      const retry = retried ? 'queued' : isAsShown ? 'impossible' : 'stale';
      await show(reply.status(200), 'email', { ...page, retry });
    } catch (error) {
      await showRefused(reply, refusalOf(error), 'email', await this.pageOf(id));
    }
  }

  @Get(':id/html')
  async html(@Res() reply: FastifyReply, @Id('Email') id: string) {
    const page = await this.messages.page(id);
    await reply
      .header('content-security-policy', SANDBOX)
      .header('referrer-policy', 'no-referrer')
      .header('x-dns-prefetch-control', 'off')
      .type('text/html; charset=utf-8')
      .send(page);
  }

  /** Never under its own type, which a sender chose. The link gives the name. */
  @Get(':id/files/:index')
  async file(@Res() reply: FastifyReply, @Id('Email') id: string, @Param('index') index: string) {
    const file = (await this.messages.files(id))[Number(index)];
    if (!file) throw notFound('Attachment');
    const content = await file.read();
    await reply
      .header('content-disposition', 'attachment')
      .type('application/octet-stream')
      .send(content);
  }

  @Post(':id/cancel')
  async cancel(@Res() reply: FastifyReply, @Id('Email') id: string) {
    await this.actions.cancel(await this.finder.ownerOf(id, 'email'), id);
    return goTo(reply, `/admin/emails/${id}`);
  }

  private async pageOf(id: string) {
    const email = await this.traces.get(id);
    const content = await this.emails.get(email.accountId, id);
    return { email, content, files: await this.messages.files(id) };
  }
}
