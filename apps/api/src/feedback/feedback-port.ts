import { MAX_ENCODED_BYTES } from '#email/messages';
import { READ_MAIL_BYTES } from '#email/reports';
import { inputBudget } from '#platform/concurrency';
import { log } from '#platform/logging';
import { Intake } from '../smtp-in/intake.js';
import { SmtpPort, type Certificate } from '../smtp-in/port.js';
import { reply, replyFor } from '../smtp-in/replies.js';
import type { ReportInbox } from './report-inbox.js';

/** Not the providers' lane, since anyone who has had an email can write to this port. */
const LANE = 'feedback by mail';
/** A report has one. A sender with more is told to bring the rest in another message. */
const MAX_RECIPIENTS = 10;

/** Takes mail for signed addresses, from any sender and with no login. */
export function feedbackPort(inbox: ReportInbox, certificate?: Certificate): SmtpPort {
  const intake = new Intake(MAX_ENCODED_BYTES, inputBudget);
  const port: SmtpPort = new SmtpPort({
    certificate,
    server: {
      maxRecipients: MAX_RECIPIENTS,
      authOptional: true,
      disabledCommands: ['AUTH'],
      onRcptTo: ({ address }, session, done) => {
        inbox.admits(address).then(
          (isSigned) => {
            if (isSigned) port.assign(session, LANE);
            done(isSigned ? null : reply(550, 'This server takes only reports on its own mail'));
          },
          (error: unknown) => done(replyFor(error, session.id)),
        );
      },
    },
    receive: (stream, session) => {
      const take = async (message: Buffer) => {
        let reports = 0;
        for (const { address } of session.envelope.rcptTo)
          reports += await inbox.takeMail(message, address);
        log.info({ reqId: session.id, reports }, 'smtp feedback');
        return 'Recorded';
      };
      return intake.hold(LANE, stream, take, READ_MAIL_BYTES);
    },
  });
  return port;
}
