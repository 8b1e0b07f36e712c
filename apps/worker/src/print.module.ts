import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Channels } from '#handover';
import { Announcer, CampaignsModule, PrintChannel, QrLinks } from '#paper/campaigns';
import { carrierFor, TestCarrier } from '#paper/carriers';
import {
  indexLeftOutRows,
  indexLetters,
  noteCarrierInUse,
  PRINT_CHANNEL,
  readCarrierLimits,
} from '#paper/letters';
import { LetterRenderer, RenderingModule } from '#paper/rendering';
import { Gatherer } from '#paper/singles';
import { Loop } from '#platform/concurrency';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { log } from '#platform/logging';
import { Tallies } from '#platform/tallies';

const SWEEP_MS = 60_000;
const GATHER_MS = 500;
const INDEX_MS = 2000;
const RESTING = { restPerMs: 2 };

@Module({ imports: [CampaignsModule, RenderingModule], providers: [Gatherer] })
export class PrintModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: Loop[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly channels: Channels,
    private readonly db: Database,
    private readonly renderer: LetterRenderer,
    private readonly links: QrLinks,
    private readonly announcer: Announcer,
    private readonly tallies: Tallies,
    private readonly gatherer: Gatherer,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { printUrl } = this.settings;
    const { db, renderer, links, announcer, tallies } = this;
    const services = { db, renderer, links, announcer, tallies };
    const testCarrier = new TestCarrier(() => readCarrierLimits(db, printUrl));
    this.channels.serve(
      new PrintChannel({ ...services, carrier: testCarrier }, PRINT_CHANNEL.forTests),
    );
    this.loops.push(
      new Loop('Gathering single letters', GATHER_MS, () => this.gatherer.runOnce()).start(),
      new Loop('Indexing letters', INDEX_MS, () => indexLetters(db), RESTING).start(),
      new Loop('Indexing left-out rows', INDEX_MS, () => indexLeftOutRows(db), RESTING).start(),
    );
    if (!printUrl) {
      log.warn('PRINT_URL is not set, so this worker leaves live letters queued');
      return;
    }
    const channel = new PrintChannel({ ...services, carrier: carrierFor(printUrl) });
    this.channels.serve(channel);
    await noteCarrierInUse(db, printUrl);
    this.loops.push(
      new Loop('Clearing up at the carrier', SWEEP_MS, () => channel.sweep()).start(),
    );
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }
}
