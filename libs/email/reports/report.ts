export const REPORTING_PROVIDERS = ['ses', 'postmark', 'mailgun', 'sendgrid', 'brevo'] as const;
export type ReportingProvider = (typeof REPORTING_PROVIDERS)[number];

/** The tag, metadata key or variable in which an outgoing email's id goes to a provider and comes back. */
export const ECHOED_ID_KEY = 'sendonce_id';

export type ReportKind =
  | 'delivered'
  /** The relay has or had the message, and says no more: it was accepted, passed on or opened. */
  | 'relayed'
  | 'delayed'
  /** It will never arrive. That includes mail that a provider took and then dropped. */
  | 'bounced'
  | 'complained';

/** Whatever in a report may name its email. None of it has been checked. */
export interface References {
  /** What came back under `ECHOED_ID_KEY`, or in Brevo's `X-Mailin-custom`. */
  echoedId?: string;
  /** The address that a report by mail came to. */
  signedAddress?: string;
  /** The id that the relay gave the message, without angle brackets. */
  relayMessageId?: string;
}

/** In Resend's words. */
export interface Bounce {
  type: 'Permanent' | 'Transient' | 'Undetermined';
  subType:
    | 'General'
    | 'NoEmail'
    | 'MailboxFull'
    | 'MessageTooLarge'
    | 'ContentRejected'
    | 'AttachmentRejected'
    | 'Undetermined';
}

/** One thing that a relay or a mail server says became of an email. Its text is bounded and storable. */
export interface Report {
  source: ReportingProvider | 'mail';
  references: References;
  /**
   * Whom it is about, in lower case and punycode. It is empty if the report does not say, and may hold addresses
   * that the email was only forwarded to.
   */
  recipients: string[];
  /** Set if it is about just one of `recipients`, as when SES cannot tell who complained. */
  isRecipientUncertain?: boolean;
  kind: ReportKind;
  /** It bounced because the mailbox does not exist, beyond doubt. */
  isMailboxDead: boolean;
  /** Present when `kind` is `bounced`. */
  bounce?: Bounce;
  /** The provider took it and never tried, as for an address on its own suppression list. */
  isDropped?: boolean;
  /** What the reporting server said, on one line. It may be empty, and may quote addresses. */
  diagnostic: string;
}
