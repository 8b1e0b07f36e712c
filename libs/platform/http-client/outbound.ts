import { Injectable, Module, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '#platform/config';
import { GuardedClient } from './guarded-client.js';

/** The one way to reach a URL that an account supplied. */
@Injectable()
export class Outbound extends GuardedClient implements OnApplicationShutdown {
  constructor(settings: Settings) {
    super({ allowPrivate: settings.allowPrivateUrls });
  }

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }
}

@Module({ providers: [Outbound], exports: [Outbound] })
export class OutboundModule {}
