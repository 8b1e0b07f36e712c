import { Global, Injectable, Module } from '@nestjs/common';
import { Settings } from '#config';
import { Database } from '#database';
import { Dispatcher, Jobs, RedisLink, Tallies, type Channel } from '#idempotency';
import { ChannelRunner } from './channel-runner.js';
import { Processor } from './processor.js';
import { Recovery } from './recovery.js';

/** Each kind of mail adds its channel from a module's `onApplicationBootstrap`. */
@Injectable()
export class Channels {
  private readonly runners: ChannelRunner[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly redis: RedisLink,
    private readonly jobs: Jobs,
    private readonly tallies: Tallies,
  ) {}

  serve(channel: Channel): void {
    const { db } = this;
    const dispatcher = new Dispatcher(db, channel, this.settings.leaseSeconds);
    const processor = new Processor(db, dispatcher, this.redis.url);
    const recovery = new Recovery(db, dispatcher, this.jobs);
    this.runners.push(new ChannelRunner(db, this.tallies, dispatcher, processor, recovery));
  }

  async drain(): Promise<void> {
    await Promise.all(this.runners.splice(0).map((runner) => runner.stop()));
  }
}

@Global()
@Module({ providers: [Channels], exports: [Channels] })
export class ChannelsModule {}
