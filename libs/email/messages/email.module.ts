import { Module } from '@nestjs/common';
import { DomainsModule } from '#email/domains';
import { EmailTemplatesModule } from '#email/templates';
import { OutboundModule } from '#platform/http-client';
import { WebhooksModule } from '#webhooks';
import { Acceptor } from './accept/acceptor.js';
import { AttachmentReader } from './accept/attachments.js';
import { Drafter } from './accept/drafter.js';
import { EmailStore } from './accept/email-store.js';
import { EmailActions } from './actions/email-actions.js';
import { EmailAttachments } from './email-attachments.js';
import { Emails } from './emails.js';

@Module({
  imports: [DomainsModule, EmailTemplatesModule, OutboundModule, WebhooksModule],
  providers: [
    Acceptor,
    AttachmentReader,
    Drafter,
    EmailActions,
    EmailAttachments,
    Emails,
    EmailStore,
  ],
  exports: [Acceptor, EmailActions, EmailAttachments, Emails],
})
export class EmailModule {}
