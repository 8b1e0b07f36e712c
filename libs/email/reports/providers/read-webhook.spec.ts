import fc from 'fast-check';
import { REPORTING_PROVIDERS } from '../report.js';
import { readWebhook } from './read-webhook.js';

const ANN = 'ann@example.test';
const TIME = new Date('2027-01-05T10:00:00Z');
const SECONDS = TIME.getTime() / 1000;
const DEAD = '550 5.1.1 User unknown';
const BLOCK = '550 5.7.1 Your IP is listed';

const mail = {
  messageId: 'relay-id',
  destination: [ANN],
  tags: { sendonce_id: ['echo'] },
  headers: [{ name: 'Message-ID', value: '<m@example.test>' }],
};
const ses = (eventType: string, detail: object = {}) => ({
  eventType,
  mail,
  [eventType[0].toLowerCase() + eventType.slice(1)]: { timestamp: TIME.toISOString(), ...detail },
});
const sesBounce = (bounceType: string, bounceSubType: string, diagnosticCode?: string) =>
  ses('Bounce', {
    bounceType,
    bounceSubType,
    bouncedRecipients: [{ emailAddress: ANN, diagnosticCode }],
  });
const sesComplaint = (detail: object) =>
  ses('Complaint', { complainedRecipients: [{ emailAddress: ANN }], ...detail });
const postmark = (RecordType: string, Type?: string, Details?: string) => ({
  RecordType,
  Type,
  Details,
  MessageID: 'relay-id',
  Metadata: { sendonce_id: 'echo' },
  ...(Type ? { Email: ANN, BouncedAt: '2027-01-05T05:00:00.0000000-05:00' } : { Recipient: ANN }),
});
const mailgun = (event: string, severity?: string, reason?: string, said = '') => ({
  'event-data': {
    event,
    severity,
    reason,
    recipient: ANN,
    timestamp: SECONDS,
    'user-variables': { sendonce_id: 'echo' },
    message: { headers: { 'message-id': 'm@example.test' } },
    'delivery-status': said ? { code: Number(said.slice(0, 3)), message: said.slice(4) } : null,
  },
});
const sendgrid = (event: string, type?: string, reason?: string) => ({
  event,
  type,
  reason,
  email: ANN,
  timestamp: SECONDS,
  sendonce_id: 'echo',
  'smtp-id': '<m@example.test>',
  sg_message_id: 'relay-id.filter1.2.0',
});
const brevo = (event: string, reason?: string) => ({
  event,
  reason,
  id: 7,
  email: ANN,
  ts_event: SECONDS + 3600,
  ts_epoch: TIME.getTime(),
  'X-Mailin-custom': 'echo',
  'message-id': '<m@example.test>',
});

it.each([
  ['ses', sesBounce('Permanent', 'General', DEAD), 'relay-id'],
  ['postmark', postmark('Bounce', 'HardBounce', DEAD), 'relay-id'],
  ['mailgun', mailgun('failed', 'permanent', 'bounce', DEAD), undefined],
  ['sendgrid', sendgrid('bounce', 'bounce', DEAD), 'relay-id'],
  ['brevo', brevo('hard_bounce', DEAD), 'm@example.test'],
])('reads a whole report from %s', (source, body, relayMessageId) => {
  expect(readWebhook(source, body)).toEqual([
    {
      source,
      references: { echoedId: 'echo', relayMessageId },
      recipients: [ANN],
      kind: 'bounced',
      isMailboxDead: true,
      bounce: { type: 'Permanent', subType: 'NoEmail' },
      diagnostic: DEAD,
    },
  ]);
});

it.each([
  ['ses', 'relayed', ses('Send')],
  ['ses', 'delivered', ses('Delivery', { recipients: [ANN] })],
  ['ses', 'delayed', ses('DeliveryDelay', { delayedRecipients: [{ emailAddress: ANN }] })],
  ['ses', 'dropped', ses('Reject')],
  ['ses', 'NoEmail', sesBounce('Permanent', 'General')],
  ['ses', 'General', sesBounce('Permanent', 'General', BLOCK)],
  ['ses', 'dropped', sesBounce('Permanent', 'OnAccountSuppressionList', DEAD)],
  ['ses', 'MailboxFull', sesBounce('Transient', 'MailboxFull')],
  ['ses', 'General', sesBounce('Transient', 'General', DEAD)],
  ['ses', 'relayed', sesBounce('Transient', 'General')],
  ['ses', 'Undetermined', sesBounce('Undetermined', 'Undetermined')],
  ['ses', 'complained', sesComplaint({})],
  ['ses', 'relayed', sesComplaint({ complaintFeedbackType: 'not-spam' })],
  ['ses', 'dropped', sesComplaint({ complaintSubType: 'OnAccountSuppressionList' })],
  ['postmark', 'delivered', postmark('Delivery')],
  ['postmark', 'complained', postmark('SpamComplaint', 'SpamComplaint')],
  ['postmark', 'General', postmark('Bounce', 'HardBounce', BLOCK)],
  ['postmark', 'MailboxFull', postmark('Bounce', 'SoftBounce', 'Mailbox full')],
  ['postmark', 'ContentRejected', postmark('Bounce', 'SpamNotification')],
  ['postmark', 'delayed', postmark('Bounce', 'Transient')],
  ['postmark', 'relayed', postmark('Bounce', 'AutoResponder')],
  ['postmark', 'dropped', postmark('Bounce', 'SMTPApiError')],
  ['mailgun', 'relayed', mailgun('accepted')],
  ['mailgun', 'delivered', mailgun('delivered')],
  ['mailgun', 'complained', mailgun('complained')],
  ['mailgun', 'delayed', mailgun('failed', 'temporary', 'generic', '450 Later')],
  ['mailgun', 'General', mailgun('failed', 'permanent', 'espblock', BLOCK)],
  ['mailgun', 'dropped', mailgun('failed', 'permanent', 'suppress-bounce', DEAD)],
  ['sendgrid', 'relayed', sendgrid('processed')],
  ['sendgrid', 'delivered', sendgrid('delivered')],
  ['sendgrid', 'delayed', sendgrid('deferred')],
  ['sendgrid', 'complained', sendgrid('spamreport')],
  ['sendgrid', 'General', sendgrid('bounce', 'blocked', DEAD)],
  ['sendgrid', 'dropped', sendgrid('dropped', undefined, 'Spam Reporting Address')],
  ['brevo', 'relayed', brevo('request')],
  ['brevo', 'delivered', brevo('delivered')],
  ['brevo', 'delayed', brevo('deferred')],
  ['brevo', 'complained', brevo('spam')],
  ['brevo', 'General', brevo('hard_bounce', BLOCK)],
  ['brevo', 'General', brevo('soft_bounce', DEAD)],
  ['brevo', 'dropped', brevo('blocked')],
])('%s gives %s (%#)', (provider, outcome, body) => {
  const told = readWebhook(provider, body).map((report) => [
    report.isDropped ? 'dropped' : (report.bounce?.subType ?? report.kind),
    report.isMailboxDead,
    report.recipients,
  ]);
  expect(told).toEqual([[outcome, outcome === 'NoEmail', [ANN]]]);
});

it('reads an SES event alike with and without the envelope of SNS', () => {
  const event = sesBounce('Permanent', 'General', DEAD);
  const wrapped = { Type: 'Notification', MessageId: 'sns', Message: JSON.stringify(event) };
  expect(readWebhook('ses', wrapped)).toEqual(readWebhook('ses', event));
});

it('finds the id in the headers when SES has no configuration set', () => {
  const headers = [{ name: 'X-Sendonce-Id', value: 'echo' }];
  const body = { notificationType: 'Delivery', mail: { headers }, delivery: { recipients: [ANN] } };
  expect(readWebhook('ses', body)[0].references).toEqual({ echoedId: 'echo' });
});

it('says when SES cannot tell who complained', () => {
  const complainedRecipients = [{ emailAddress: ANN }, { emailAddress: 'bob@example.test' }];
  expect(readWebhook('ses', sesComplaint({ complainedRecipients }))[0].isRecipientUncertain).toBe(
    true,
  );
});

it('keeps the rest of a batch that has odd events, and makes their text storable', () => {
  const odd = { ...sendgrid('deferred'), reason: 'a\0b\ud800', timestamp: 1e18, email: {} };
  const reports = readWebhook('sendgrid', [null, 7, { event: 'open' }, odd, sendgrid('delivered')]);
  expect(reports).toMatchObject([
    { kind: 'delayed', diagnostic: 'a b\ufffd', recipients: [] },
    { kind: 'delivered' },
  ]);
});

it("keeps our id after a sender's long text in Brevo's header", () => {
  const custom = `${'word '.repeat(400)}echo`;
  const [{ references }] = readWebhook('brevo', {
    ...brevo('delivered'),
    'X-Mailin-custom': custom,
  });
  expect(references.echoedId).toBe(custom);
});

it('names a recipient as the envelope did', () => {
  const event = { ...sendgrid('delivered'), email: 'Ann <Ann@Bücher.test>' };
  expect(readWebhook('sendgrid', event)[0].recipients).toEqual(['ann@xn--bcher-kva.test']);
});

it('throws for no JSON', () => {
  const check = (provider, body) => Array.isArray(readWebhook(provider, body));
  fc.assert(fc.property(fc.constantFrom(...REPORTING_PROVIDERS), fc.jsonValue(), check), {
    seed: 1,
  });
});
