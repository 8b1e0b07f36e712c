import type { RelayRouter } from '#email/relays';
import type { Sql } from '#platform/database';
import { EMAIL_CHANNEL } from '../progress.js';
import type { RecipientCounts } from '../reported/recipient-counts.js';
import type { Outlet } from './email-channel.js';
import { EmailSender, type Sending } from './email-sender.js';
import { RefusalLog } from './refusal-log.js';
import { RelayUpkeep } from './relay-upkeep.js';
import type { Reopener } from './reopener.js';
import type { ReturnRoute } from './return-route.js';

/** Where live email goes. */
export class RelayOutlet implements Outlet {
  readonly spec = EMAIL_CHANNEL;
  readonly capacity: Outlet['capacity'];
  readonly upkeep: RelayUpkeep;
  private readonly sender: EmailSender;

  constructor(
    db: Sql,
    private readonly router: RelayRouter,
    reopener: Reopener,
    returnRoute: ReturnRoute,
    counts: RecipientCounts,
  ) {
    const refusals = new RefusalLog(db);
    this.upkeep = new RelayUpkeep(db, router, refusals, reopener);
    this.sender = new EmailSender(db, router, refusals, this.upkeep, returnRoute, counts);
    const connections = router.relays.map(({ config }) => config.connections);
    const most = Math.max(...connections);
    const marked = connections.reduce((sum, count) => sum + count, 0);
    // An account has a lane for each priority, and all three together must not fill the worker.
    this.capacity = { perLane: most * 10, perAccount: most * 30, total: most * 40, marked };
  }

  health() {
    return this.router.health();
  }

  send(sending: Sending): Promise<void> {
    return this.sender.send(sending);
  }
}
