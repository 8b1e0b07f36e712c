import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';
import { isTestAccount } from '#platform/ids';
import { PeriodicallySaved } from '#platform/tallies';

/** `tried` is a recipient that a relay took or bounced. The others are shares of those. */
type Counted = 'tried' | 'delivered' | 'bounced' | 'complained';

interface HourOfMail extends Record<Counted, number> {
  /** Since 1970. */
  hours: number;
  accountId: string;
  relay: string;
}

const OLDEST = `now() - interval '31 days'`;

const ADD = `
  WITH forgotten AS (DELETE FROM recipient_counts WHERE hour < ${OLDEST})
  INSERT INTO recipient_counts AS stored
  SELECT to_timestamp(hours * 3600), "accountId", relay, tried, delivered, bounced, complained
  FROM jsonb_to_recordset($1) AS given (
    hours bigint, "accountId" uuid, relay text,
    tried bigint, delivered bigint, bounced bigint, complained bigint)
  WHERE to_timestamp(hours * 3600) >= ${OLDEST}
  ORDER BY 1, 2, 3
  ON CONFLICT (hour, account_id, relay) DO UPDATE SET
    tried = stored.tried + excluded.tried, delivered = stored.delivered + excluded.delivered,
    bounced = stored.bounced + excluded.bounced, complained = stored.complained + excluded.complained`;

/**
 * The counts behind delivery, bounce and complaint rates. Each goes to the hour in which its email was
 * due. By the hour of the report, late complaints about a campaign would be set against a quiet day's mail.
 */
@Injectable()
export class RecipientCounts extends PeriodicallySaved<HourOfMail> {
  constructor(private readonly db: Database) {
    super();
  }

  /** `date` is when the email was due, in seconds since 1970. */
  add(accountId: string, relay: string, date: number, counted: Counted, count = 1): void {
    if (count === 0 || isTestAccount(accountId)) return;
    const hours = Math.floor(date / 3600);
    const key = `${hours} ${accountId} ${relay}`;
    let counts = this.unsaved.get(key);
    if (!counts) {
      counts = { hours, accountId, relay, tried: 0, delivered: 0, bounced: 0, complained: 0 };
      this.unsaved.set(key, counts);
    }
    counts[counted] += count;
  }

  protected save(counts: Map<string, HourOfMail>) {
    return this.db.query(ADD, [JSON.stringify([...counts.values()])]);
  }
}
