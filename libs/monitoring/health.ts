import { Injectable } from '@nestjs/common';
import { Database } from '#platform/database';
import { RedisLink } from '#platform/redis';

const upOrDown = (up: boolean) => (up ? 'up' : 'down');

@Injectable()
export class Health {
  private checking?: ReturnType<Health['checkNow']>;

  constructor(
    private readonly db: Database,
    private readonly redis: RedisLink,
  ) {}

  /** Anybody may ask, so all who ask at once share one check. */
  check() {
    return (this.checking ??= this.checkNow().finally(() => (this.checking = undefined)));
  }

  private async checkNow() {
    const [postgres, redis] = await Promise.all([
      this.db.query('SELECT 1', [], 2000).then(
        () => true,
        () => false,
      ),
      this.redis.isUp(),
    ]);
    return {
      status: postgres ? 'ok' : 'unavailable',
      postgres: upOrDown(postgres),
      redis: upOrDown(redis),
      ...(this.redis.fault && { problem: this.redis.fault }),
    };
  }
}
