import { Module } from '@nestjs/common';
import { DomainsModule } from '#domains';
import { EmailTemplatesModule } from '#email-templates';
import { OutboundModule } from '#outbound';
import { Acceptor } from './accept/acceptor.js';
import { AttachmentReader } from './accept/attachments.js';
import { Drafter } from './accept/drafter.js';
import { EmailAttachments } from './email-attachments.js';
import { Emails } from './emails.js';

@Module({
  imports: [DomainsModule, EmailTemplatesModule, OutboundModule],
  providers: [Acceptor, AttachmentReader, Drafter, EmailAttachments, Emails],
  exports: [Acceptor, EmailAttachments, Emails],
})
export class EmailModule {}
