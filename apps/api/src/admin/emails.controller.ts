import { Readable } from 'node:stream';
import { Get, Param, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Accounts } from '#accounts';
import { EmailActions, Emails } from '#email/messages';
import { EMAIL_GROUPS, EmailTraces, MessageFinder } from '#monitoring';
import { notFound } from '#platform/errors';
import { attachmentNamed } from '../http/attachment.js';
import { Id } from '../http/route.js';
import { answerWithButtonsOff } from './buttons-off.js';
import { EmailPreview, hasFixedWidth } from './email-preview.js';
import {
  BodyForm,
  QueryForm,
  ConsoleController,
  pageAt,
  queryOf,
  show,
  type Form,
} from './pages.js';

/** Sent with the message itself, so that it holds when the frame is opened as a page too. */
const SANDBOX =
  "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; img-src data:; " +
  "font-src data:; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; " +
  "frame-ancestors 'self'";

const MODES = ['live', 'test'] as const;
const RETRIED =
  'Queued again for those who do not have it. An address that is still suppressed is left out.';

/** A link for each value of one filter, and first one for none. Each keeps the other filters. */
const tabsOf = (chosen: Form, filter: string, values: readonly string[], none: string) =>
  [undefined, ...values].map((name) => ({
    name,
    text: name?.replace(/^./, (initial) => initial.toUpperCase()) ?? none,
    href: `/admin/emails?${queryOf({ ...chosen, [filter]: name })}`,
  }));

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
    const state = EMAIL_GROUPS.find((one) => one === query.state);
    const mode = MODES.find((one) => one === query.mode);
    const account = query.account ? await this.accounts.find(query.account) : undefined;
    const chosen = { state, mode, account: account?.id };
    const filter = { group: state, mode, accountId: account?.id };
    return show(reply, 'emails', {
      state,
      mode,
      account,
      query: queryOf(chosen),
      groups: tabsOf(chosen, 'state', EMAIL_GROUPS, 'All'),
      modes: tabsOf(chosen, 'mode', MODES, 'Both'),
      emails: await this.traces.list(filter, pageAt(query.cursor)),
    });
  }

  /** `for` is a recipient that was searched for. With `done`, it is the answer to one of its forms. */
  @Get(':id')
  async one(@Res() reply: FastifyReply, @Id('Email') id: string, @QueryForm() query: Form) {
    const email = await this.traces.get(id, query.for);
    const content = await this.emails.get(email.accountId, id);
    return show(reply, 'email', {
      email,
      content,
      done: query.done,
      hasFixedWidth: hasFixedWidth(content.html ?? ''),
      files: await this.messages.files(id),
    });
  }

  /** The form names the attempt that it showed, so a second click or an old tab sends nothing. */
  @Post(':id')
  async retry(@Res() reply: FastifyReply, @Id('Email') id: string, @BodyForm() form: Form) {
    const accountId = await this.finder.ownerOf(id, 'email');
    const attempt = Number(form.attempt);
    return answerWithButtonsOff(reply, `/admin/emails/${id}`, async () => {
      if (await this.actions.retry(accountId, id, { attempt })) return { message: RETRIED };
      const now = await this.traces.get(id);
      return now.hasEnded && now.attempt === attempt
        ? {
            tone: 'bad',
            message: 'Nothing was sent: those who lacked it have it now, or were erased.',
          }
        : { tone: 'doubt', message: 'It had already been retried, so this click sent nothing.' };
    });
  }

  @Get(':id/html')
  async html(@Res() reply: FastifyReply, @Id('Email') id: string) {
    const page = await this.messages.page(id);
    await reply
      .header('content-security-policy', SANDBOX)
      .header('referrer-policy', 'no-referrer')
      .header('x-dns-prefetch-control', 'off')
      .header('content-length', page.bytes)
      .type('text/html; charset=utf-8')
      .send(page.content);
  }

  /**
   * Never under its own type, which a sender chose. The name is given here: a link with `download`
   * would save the login page under it once the login had ended.
   */
  @Get(':id/files/:index')
  async file(@Res() reply: FastifyReply, @Id('Email') id: string, @Param('index') index: string) {
    const file = (await this.messages.files(id))[Number(index)];
    if (!file) throw notFound('Attachment');
    const content = Readable.from(file.read(), { objectMode: false });
    await reply
      .header('content-disposition', attachmentNamed(file.name))
      .header('content-length', file.size)
      .type('application/octet-stream')
      .send(content);
  }

  @Post(':id/cancel')
  async cancel(@Res() reply: FastifyReply, @Id('Email') id: string) {
    const accountId = await this.finder.ownerOf(id, 'email');
    return answerWithButtonsOff(reply, `/admin/emails/${id}`, async () => {
      await this.actions.cancel(accountId, id);
      return { message: 'Canceled for everyone to whom it had not been handed over.' };
    });
  }
}
