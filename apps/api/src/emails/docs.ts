import { applyDecorators } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import { EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';

export const REFERENCE = { object: 'email', id: EXAMPLE_ID };

export const LISTED_EMAIL = {
  id: EXAMPLE_ID,
  message_id: `<${EXAMPLE_ID}@example.com>`,
  from: 'Acme <orders@example.com>',
  to: ['ann@example.com'],
  cc: [],
  bcc: [],
  reply_to: [],
  subject: 'Your order has shipped',
  created_at: EXAMPLE_TIME,
  scheduled_at: null,
  last_event: 'sent',
};

export const EMAIL = {
  ...REFERENCE,
  ...LISTED_EMAIL,
  html: '<p>It arrives on Monday.</p>',
  text: 'It arrives on Monday.',
  tags: [{ name: 'order', value: '1234' }],
  content_removed_at: null,
  attempt: 1,
  recipients: [{ address: 'ann@example.com', status: 'sent', reply: '250 OK' }],
};

export const ATTACHMENT = {
  id: EXAMPLE_ID,
  filename: 'invoice.pdf',
  size: 20480,
  content_type: 'application/pdf',
  content_disposition: 'attachment',
  content_id: null,
  download_url: 'https://mail.example.com/emails/…',
  expires_at: EXAMPLE_TIME,
};

const optional = (name: string, description: string) =>
  ApiHeader({ name, description, required: false });

export const SendHeaders = () =>
  applyDecorators(
    optional('Sendonce-On-Unknown', '"resend" allows one automatic resend; the default is "hold"'),
    optional('Sendonce-Expires-In', 'Seconds after which the email fails rather than arrives late'),
    optional(
      'Sendonce-Priority',
      '"high", "normal" or "bulk". The default is high with Sendonce-Expires-In, and bulk for batches, scheduled mail and mail with List-Unsubscribe',
    ),
  );
