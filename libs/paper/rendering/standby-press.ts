import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { HAS_SEVERAL_ACCOUNTS } from '#accounts';
import { Loop } from '#platform/concurrency';
import { Database } from '#platform/database';
import { LetterPresses } from './letter-presses.js';

/** Well within a press's idle time. */
const EVERY_MS = 20_000;

/** A press that warming up makes too large or too slow to keep would otherwise be started again and again. */
const AFTER_FAILURE_MS = 600_000;

const IS_PAPER_SHARED = `SELECT WHERE ${HAS_SEVERAL_ACCOUNTS}
  AND (EXISTS (SELECT FROM letter_templates) OR EXISTS (SELECT FROM letter_documents))`;

/**
 * A press takes a second of processor time to start and load its libraries, which is up to ten while
 * another account keeps the cores busy. So one is kept ready, unless there is no other account or no paper.
 */
@Injectable()
export class StandbyPress implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop: Loop = new Loop('Keeping a renderer ready', EVERY_MS, () =>
    this.runOnce(),
  );

  constructor(
    private readonly db: Database,
    private readonly presses: LetterPresses,
  ) {}

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  /** It does not wait for a press that is warming up, which closing the presses ends. */
  onModuleDestroy(): void {
    void this.loop.stop();
  }

  private async runOnce(): Promise<void> {
    if ((await this.db.query(IS_PAPER_SHARED)).length === 0) return;
    this.loop.everyMs = (await this.presses.keepOneReady()) ? EVERY_MS : AFTER_FAILURE_MS;
  }
}
