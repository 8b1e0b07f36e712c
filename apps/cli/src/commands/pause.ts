import { setPaused, type ChannelName } from '#idempotency';
import { withDatabase } from './database.js';

export const switchChannels = (only: ChannelName | undefined, paused: boolean) =>
  withDatabase(async (db) => {
    for (const channel of only ? [only] : (['email', 'print'] as const)) {
      await setPaused(db, channel, paused);
      console.log(`${paused ? 'Paused' : 'Resumed'} ${channel}`);
    }
  });
