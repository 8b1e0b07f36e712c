import { FolderRelay, LARGE_BYTES } from '#email/relays';
import type { Outcome } from '#handover';
import { FairSemaphore } from '#platform/concurrency';
import type { Sql } from '#platform/database';
import { EMAIL_CHANNEL, stillDue, type Progress } from '../progress.js';
import type { Outlet } from './email-channel.js';
import type { Sending } from './email-sender.js';
import { buildMessage } from './message.js';
import { sentWithoutRelay } from './test-addresses.js';
import { giveUp } from './verdict.js';

const NOT_SENT = 'Test mail: built, not sent';
const FOLDER_RETRY_MS = 5000;

/** Where test email goes. It is built as live email is, then dropped or written to a folder. */
export class TestOutlet implements Outlet {
  readonly spec = EMAIL_CHANNEL.forTests;
  readonly capacity = { perLane: 50, total: 200 };
  /** A message can be 40 MB, and there are no connections to limit how many are in memory. */
  private readonly building = new FairSemaphore(3, { perLane: 2 });
  private readonly large = new FairSemaphore(1);
  private readonly folder?: FolderRelay;

  constructor(
    private readonly db: Sql,
    captureDir: string | undefined,
  ) {
    if (captureDir) this.folder = new FolderRelay(captureDir);
  }

  health() {
    return { stopped: false, peers: [] };
  }

  async send(sending: Sending): Promise<void> {
    const { lease, email, record } = sending;
    const build = () => this.building.take(lease.accountId, () => this.outcomeOf(sending));
    await record(
      await (email.bytes > LARGE_BYTES ? this.large.take(lease.accountId, build) : build()),
    );
  }

  private async outcomeOf({ lease, email, progress, sign }: Sending): Promise<Outcome<Progress>> {
    if (lease.revoked) return { state: 'queued', delayMs: 0, progress };
    const to = stillDue(email.envelopeTo, progress.results);
    const built = await buildMessage(this.db, email, {
      accountId: lease.accountId,
      recipients: to,
      isAbandoned: () => lease.revoked,
    });
    if (!built) return { state: 'queued', delayMs: 0, progress };
    if (typeof built === 'string') return giveUp(email, progress, built);

    const sent = (reply: string) => sentWithoutRelay(email, progress, to, reply);
    // Dropping it can be repeated, so it needs no mark and never ends as unknown.
    if (!this.folder) return sent(NOT_SENT);

    const beforeDot = () => lease.mark({ relay: 'capture folder', recipients: to }, progress);
    const signature = await sign?.(built.message, []);
    const { ending, reply } = await this.folder.send({ ...built, to, signature, beforeDot });
    if (ending === 'accepted') return sent(reply);
    if (ending === 'withheld') return { state: 'queued', delayMs: 0, progress };
    return { state: 'queued', delayMs: FOLDER_RETRY_MS, detail: reply, progress };
  }
}
