export { Acceptor, type SendRequest } from './accept/acceptor.js';
export { SendEmailDto } from './accept/send-email.dto.js';
export { EmailChannel } from './delivery/email-channel.js';
export { openRelay } from './delivery/open-relay.js';
export type { Relay } from './delivery/relay.js';
export { Email } from './email.entity.js';
export { EmailModule } from './email.module.js';
export { Emails } from './emails.js';
export { lastEventOf, recipientsOf, type Mark, type Progress } from './progress.js';
