/** What a relay's provider is known to need. Rates and daily limits differ by plan, so none is here. */
export interface Provider {
  hosts: RegExp;
  /** Recipients in one transaction. */
  maxRecipients: number;
  /** Connections at once, where the provider allows only a few. */
  connections?: number;
  /** Headers that the provider replaces, which would break a DKIM signature that covered them. */
  unsignedHeaders: string[];
  /** It refuses a MAIL FROM that is not one of its mailboxes, so it gets no signed return path. */
  needsOwnSender?: true;
}

export const PROVIDERS = {
  ses: {
    // The region is spelled out because customers choose other names under amazonaws.com.
    hosts: /^email-smtp(-fips)?\.[a-z]{2}(-[a-z]+)+-\d+\.(amazonaws\.com|api\.aws)$/,
    maxRecipients: 50,
    unsignedHeaders: ['date', 'message-id'],
  },
  postmark: {
    hosts: /^smtp(-broadcasts)?\.postmarkapp\.com$/,
    maxRecipients: 50,
    unsignedHeaders: ['message-id'],
  },
  mailgun: { hosts: /^smtp(\.eu)?\.mailgun\.org$/, maxRecipients: 1000, unsignedHeaders: [] },
  sendgrid: { hosts: /^smtp(\.eu)?\.sendgrid\.net$/, maxRecipients: 1000, unsignedHeaders: [] },
  brevo: {
    hosts: /^smtp-relay\.(brevo|sendinblue)\.com$/,
    maxRecipients: 99,
    unsignedHeaders: ['message-id'],
  },
  google: {
    hosts: /^(smtp|smtp-relay)\.(gmail|googlemail)\.com$/,
    maxRecipients: 100,
    unsignedHeaders: [],
  },
  microsoft: {
    hosts: /^(smtp(-legacy)?\.office365\.(com|us)|smtp-mail\.outlook\.com)$/,
    maxRecipients: 500,
    connections: 3,
    needsOwnSender: true,
    unsignedHeaders: ['message-id'],
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as ProviderName[];

export function providerAt(host: string): ProviderName | undefined {
  const name = host.toLowerCase().replace(/\.$/, '');
  return PROVIDER_NAMES.find((provider) => PROVIDERS[provider].hosts.test(name));
}
