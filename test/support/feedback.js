export const BOUNCE_DOMAIN = 'bounces.example.test';
export const FEEDBACK_PASSWORD = 'a-password-for-test-reports';

const authorization = `Basic ${btoa(`relay:${FEEDBACK_PASSWORD}`)}`;

/** What SendGrid would post about a message that the sink took under `?provider=sendgrid`. */
export function sendgridEvent({ raw, to }, event, more) {
  const [, header] = /^X-SMTPAPI: (.*)\r$/m.exec(raw.toString('latin1', 0, 4096));
  return { ...JSON.parse(header).unique_args, email: to[0], event, ...more };
}

export const postEvents = (stack, events, options) =>
  stack.anonymous.post('/feedback/sendgrid', events, { headers: { authorization }, ...options });

/** A delivery status notification (RFC 3464) about one recipient. */
export const dsn = (recipient, action, status, diagnostic = '250 Ok') =>
  [
    'From: MAILER-DAEMON@relay.example.test',
    'Subject: Delivery Status Notification',
    'MIME-Version: 1.0',
    'Content-Type: multipart/report; report-type=delivery-status; boundary=part',
    '',
    '--part',
    'Content-Type: text/plain',
    '',
    'A report on your message follows.',
    '--part',
    'Content-Type: message/delivery-status',
    '',
    'Reporting-MTA: dns; relay.example.test',
    '',
    `Final-Recipient: rfc822; ${recipient}`,
    `Action: ${action}`,
    `Status: ${status}`,
    `Diagnostic-Code: smtp; ${diagnostic}`,
    '',
    '--part--',
    '',
  ].join('\r\n');

export const postMail = (stack, to, message, options) =>
  stack.anonymous.post(`/feedback/mail?to=${encodeURIComponent(to)}`, message, {
    headers: { authorization, 'content-type': 'message/rfc822' },
    ...options,
  });
