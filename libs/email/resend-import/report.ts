/** In the order of the import. Each is also the path of its list in Resend's API. */
export const KINDS = ['suppressions', 'templates', 'domains', 'webhooks'] as const;
export type Kind = (typeof KINDS)[number];

/** `kept` means that it was changed or deleted here since an earlier import, and stays so. */
export type Outcome = 'created' | 'updated' | 'unchanged' | 'kept' | 'notBrought';

export interface Remark {
  kind: Kind;
  /** The item, as a person would know it. Null for a remark on the whole list. */
  name: string | null;
  message: string;
}

const noOutcomes = () => ({ created: 0, updated: 0, unchanged: 0, kept: 0, notBrought: 0 });

export class Report {
  readonly counts: Record<Kind, Record<Outcome, number>> = {
    suppressions: noOutcomes(),
    templates: noOutcomes(),
    domains: noOutcomes(),
    webhooks: noOutcomes(),
  };
  readonly notBrought: Remark[] = [];
  readonly toCheck: Remark[] = [];
  readonly dns: { domainId: string; type: string; name: string; value: string }[] = [];
  /** Why the import did not finish. What it counts is stored all the same. */
  readonly failures: string[] = [];

  refuse(kind: Kind, name: string, message: string): void {
    this.counts[kind].notBrought++;
    this.notBrought.push({ kind, name, message });
  }

  check(kind: Kind, name: string | null, message: string): void {
    this.toCheck.push({ kind, name, message });
  }
}
