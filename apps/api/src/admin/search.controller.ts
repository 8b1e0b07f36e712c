import { Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { MessageFinder } from '#monitoring';
import { QueryForm, ConsoleController, goTo, pageAt, queryOf, show, type Form } from './pages.js';

@ConsoleController('search')
export class SearchController {
  constructor(private readonly finder: MessageFinder) {}

  @Get()
  async search(@Res() reply: FastifyReply, @QueryForm() query: Form) {
    const q = query.q?.trim();
    if (!q) return goTo(reply, '/admin');
    const { named, emails, campaigns } = await this.finder.search(q, pageAt(query.cursor));
    const namedPath =
      named &&
      (named.kind === 'batch'
        ? `campaigns/${named.campaignId ?? ''}`
        : `${named.kind}s/${named.id}`);

    const paths = new Set([
      ...(namedPath ? [namedPath] : []),
      ...emails.data.map(({ id }) => `emails/${id}`),
      ...campaigns.map(({ id }) => `campaigns/${id}`),
    ]);
    const [only] = paths;
    if (only && paths.size === 1 && !query.cursor) return goTo(reply, `/admin/${only}`);
    return show(reply, 'search', { q, query: queryOf({ q }), named, namedPath, emails, campaigns });
  }
}
