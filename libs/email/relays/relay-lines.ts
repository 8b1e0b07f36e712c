import { MarkRefused } from '#handover';
import type { Sql } from '#platform/database';
import type { Sender } from './holds.js';
import { fixedPacer } from './pacer.js';
import type { Place } from './places.js';
import type { RefusedAccounts } from './refused-accounts.js';
import type { RelayConfig } from './relay-config.js';
import type { Relay } from './relay.js';
import { SendQueue, type Waiter } from './send-queue.js';
import type { Throttling } from './throttling.js';

// A large email is in memory several times over while it is encoded and sent.
export const LARGE_BYTES = 2 * 1024 * 1024;
const LARGE_AT_ONCE = 2;
const SHARED_PACE_SECONDS = 1 / 4;
/** Less, as a learned pace can be twice too high. */
const SHARED_LEARNED_SECONDS = 1 / 10;

export type WaitingMail = Omit<Waiter, 'accountId'> & { bytes: number; isOnlyAccount?: boolean };

/** An email's places in all the lines that it has passed. */
export interface Turn {
  /** True once other mail needs it more. The send must then stop short of its mark. */
  isTakenBack: () => boolean;
  /** Await this before the mark. It rejects with `MarkRefused` if the turn is taken back first. */
  beforeMark: () => Promise<void>;
  release: () => void;
}

interface LinedRelay {
  config: RelayConfig;
  relay: Relay;
  throttling: Throttling;
  refusedAccounts: RefusedAccounts;
}

/** The lines in which email waits for one relay. */
export class RelayLines {
  /** In the order that an email passes those that apply to it. */
  private readonly queues: Record<
    'slowed' | 'large' | 'throttled' | 'refused' | 'connections',
    SendQueue
  >;

  constructor(
    private readonly of: LinedRelay,
    db: Sql,
  ) {
    const { name, connections, rate = Infinity } = of.config;
    this.queues = {
      slowed: new SendQueue(() => Infinity, of.refusedAccounts),
      large: new SendQueue(() => LARGE_AT_ONCE),
      throttled: new SendQueue(() => Infinity, of.throttling),
      refused: new SendQueue(() => Math.ceil(connections / 2)),
      connections: new SendQueue(
        () => Math.min(connections, of.relay.connectionLimit ?? Infinity),
        rate < Infinity ? fixedPacer(db, name, rate) : undefined,
      ),
    };
  }

  /** For one transaction. At a pace, other accounts' mail waits for its time both before and after it. */
  maxRecipients(sender: Sender, isOnlyAccount = false): number {
    const { config, throttling } = this.of;
    const { rate = Infinity, maxRecipients = Infinity } = config;
    const learned = throttling.appliesTo(sender) ? throttling.perSecond : Infinity;
    const most = isOnlyAccount
      ? rate
      : Math.min(rate * SHARED_PACE_SECONDS, learned * SHARED_LEARNED_SECONDS);
    return Math.min(maxRecipients, Math.max(Math.floor(most), 1));
  }

  /** Waits for the pace and a connection. Undefined when the email must choose its relay again. */
  async enter(sender: Sender, mail: WaitingMail): Promise<Turn | undefined> {
    const { queues } = this;
    const { relay, throttling, refusedAccounts } = this.of;
    const { rank, to, recipients, bytes, isOnlyAccount } = mail;
    const entered: [SendQueue, Place][] = [];
    const release = () => entered.splice(0).forEach(([queue, place]) => queue.release(place));
    const isTakenBack = () => entered.some(([, { state }]) => state === 'taken_back');
    const mustLeave = () => mail.shouldLeave() || isTakenBack();
    const pass = async (queue: SendQueue, mustStartAgain?: () => boolean) => {
      const { accountId } = sender;
      const shouldLeave = () => mustLeave() || (mustStartAgain?.() ?? false);
      const place = await queue.enter({ accountId, to, rank, recipients, shouldLeave });
      if (place) entered.push([queue, place]);
      else release();
      return place !== undefined;
    };
    const beforeMark = async () => {
      for (const [queue, place] of entered) {
        if (!(await queue.beforeMark(place, mustLeave, isOnlyAccount)))
          throw new MarkRefused('The connection was needed for other mail');
      }
    };

    const slowsDown = () =>
      refusedAccounts.mustSlowDown(sender) && (!isOnlyAccount || !!relay.isShortOfConnections);
    const isSlowed = slowsDown();
    if (isSlowed && !(await pass(queues.slowed, () => !slowsDown()))) return undefined;
    if (bytes > LARGE_BYTES && !(await pass(queues.large))) return undefined;
    const isPaced = throttling.appliesTo(sender);
    const mustSplit = () => recipients > 2 * this.maxRecipients(sender, isOnlyAccount);
    if (isPaced && !(await pass(queues.throttled, mustSplit))) return undefined;
    const meetsRefusals = () => !isOnlyAccount && refusedAccounts.has(sender);
    const isRefused = meetsRefusals();
    // A line that begins to apply while it waits further on applies to it too.
    const hasSkippedLine = () =>
      (!isSlowed && slowsDown()) ||
      (!isRefused && meetsRefusals()) ||
      (throttling.appliesTo(sender) && (!isPaced || throttling.isPausing));
    if (isRefused && !(await pass(queues.refused, hasSkippedLine))) return undefined;
    if (!(await pass(queues.connections, hasSkippedLine))) return undefined;
    return { isTakenBack, beforeMark, release };
  }

  close(): void {
    for (const queue of Object.values(this.queues)) queue.close();
  }
}
