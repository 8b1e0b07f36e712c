import { Get, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Accounts } from '#accounts';
import { CampaignDrafts, type Draft } from '#paper/campaigns';
import { PastImports } from '#paper/recipients';
import { LetterTemplates, Proofs, type LetterTemplateView } from '#paper/rendering';
import { MAX_FILE_BYTES } from '#paper/tables';
import { invalid, notFound, Refusal } from '#platform/errors';
import { isId } from '#platform/ids';
import { withUpload, type Upload } from '../../http/upload.js';
import { whenOver } from '../../http/when-over.js';
import {
  QueryForm,
  ConsoleController,
  filledIn,
  formOf,
  goTo,
  queryOf,
  refusalOf,
  show,
  showPdf,
  showRefused,
  type Form,
} from '../pages.js';

const UPLOAD = { fileField: 'file', maxBytes: MAX_FILE_BYTES, json: ['mapping'] };

function draftIn({ accountId, listId, importId, templateId, name, dedupe, qrUrl }: Form): Draft {
  if (!isId(accountId) || !isId(listId) || !isId(importId) || !isId(templateId) || !name) {
    throw notFound('Draft');
  }
  return { accountId, listId, importId, templateId, name, dedupe, qrUrl };
}

function templateIn(form: Form) {
  const { name, body, paper, sender, addressLine1, city, state, postalCode, country } = form;
  const from = filledIn({ name: sender, addressLine1, city, state, postalCode, country });
  const returnAddress = Object.keys(from).length > 0 ? from : undefined;
  const { locale, timeZone } = form;
  return filledIn({
    name,
    body: body?.replaceAll('\r\n', '\n'),
    paper,
    locale,
    timeZone,
    returnAddress,
  });
}

/** The start of a new template, for someone who wants this one a little different. */
function formFrom({ body, paper, locale, timeZone, returnAddress }: LetterTemplateView) {
  const { name, company, addressLine1, city, state, postalCode, country } = returnAddress ?? {};
  return {
    body,
    paper,
    locale,
    timeZone,
    sender: name || company,
    addressLine1,
    city,
    state,
    postalCode,
    country,
  };
}

/** Starting a campaign: a form, a review, and a confirmation that alone sends anything. */
@ConsoleController('campaigns/new')
export class DraftsController {
  constructor(
    private readonly accounts: Accounts,
    private readonly templates: LetterTemplates,
    private readonly proofs: Proofs,
    private readonly imports: PastImports,
    private readonly drafts: CampaignDrafts,
  ) {}

  @Get()
  async form(@Res() reply: FastifyReply, @QueryForm() form: Form) {
    const accounts = await this.accounts.list();
    const [only] = accounts.length === 1 ? accounts : [];
    const accountId = form.accountId ?? only?.id;
    if (!accountId) return show(reply, 'campaign-account', { accounts });
    return show(reply, 'campaign-form', await this.formPage({ ...form, accountId }));
  }

  @Post()
  submit(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return withUpload(request, UPLOAD, async (upload) => {
      const form = formOf(upload.fields);
      const { mapping } = (upload.fields ?? {}) as { mapping?: unknown };
      form.mapping = JSON.stringify(mapping);
      try {
        await this.store(form, upload.file, mapping);
      } catch (error) {
        return showRefused(reply, refusalOf(error), 'campaign-form', await this.formPage(form));
      }
      return goTo(reply, `/admin/campaigns/new/review?${queryOf(draftIn(form))}`);
    });
  }

  @Get('review')
  async review(@Res() reply: FastifyReply, @QueryForm() form: Form) {
    const draft = draftIn(form);
    const gone = new AbortController();
    whenOver(reply, () => gone.abort(new Refusal(400, 'aborted', 'The page was closed')));
    try {
      const review = await this.drafts.review(draft, form.layOut === 'all', gone.signal);
      await show(reply, 'campaign-review', { draft, query: queryOf(draft), ...review });
    } catch (error) {
      await showRefused(reply, refusalOf(error), 'campaign-form', await this.formPage(form));
    }
  }

  @Get('proof')
  async proof(@Res() reply: FastifyReply, @QueryForm() form: Form) {
    const { accountId, templateId, qrUrl } = draftIn(form);
    const { recipientId } = form;
    const pdf = await this.proofs
      .pdf(accountId, templateId, { recipientId, qrUrl })
      .catch(refusalOf);
    if (!(pdf instanceof Refusal)) return showPdf(reply, pdf);
    // Shown in the frame, in place of the letter.
    reply.header('content-security-policy', "default-src 'none'; frame-ancestors 'self'");
    await reply.status(pdf.status).type('text/plain; charset=utf-8').send(pdf.message);
  }

  @Get('rejected.csv')
  async rejected(@Res() reply: FastifyReply, @QueryForm() form: Form) {
    const { accountId, listId, importId } = draftIn(form);
    const csv = await this.imports.rejectedCsv(accountId, listId, importId);
    await reply
      .header('content-disposition', 'attachment')
      .type('text/csv; charset=utf-8')
      .send(csv);
  }

  @Post('confirm')
  async confirm(@Res() reply: FastifyReply, @QueryForm() form: Form) {
    return goTo(reply, `/admin/campaigns/${await this.drafts.confirm(draftIn(form))}`);
  }

  @Post('discard')
  async discard(@Res() reply: FastifyReply, @QueryForm() form: Form) {
    await this.drafts.discard(draftIn(form));
    return goTo(reply, '/admin/campaigns');
  }

  /** Notes in the form what has been stored, so that a refusal halfway loses and repeats nothing. */
  private async store(form: Form, file: Upload['file'], mapping: unknown): Promise<void> {
    const { id: accountId } = await this.accounts.find(form.accountId ?? '');
    if (file) {
      const { defaultCountry, sheet, encoding, dateOrder, hiddenRows } = form;
      const options = filledIn({ mapping, defaultCountry, sheet, encoding, dateOrder, hiddenRows });
      Object.assign(form, await this.drafts.importFile(accountId, form.name, file, options));
    }
    if (!form.listId) throw invalid('file', 'Choose a file of recipients');
    form.templateId ??= (await this.templates.create(accountId, templateIn(form))).id;
  }

  private async formPage(form: Form) {
    const account = await this.accounts.find(form.accountId ?? '');
    const { data: templates } = await this.templates.list(account.id, { limit: '200' });
    const chosen = templates.find(({ id }) => id === form.templateId);
    return { account, templates, form: { ...(chosen && formFrom(chosen)), ...form } };
  }
}
