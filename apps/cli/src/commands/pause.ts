import { setPaused } from '#handover';
import { withDatabase } from './database.js';

export const setChannelsPaused = (only: string | undefined, paused: boolean) =>
  withDatabase(async (db) => {
    for (const channel of only ? [only] : (['email', 'print'] as const)) {
      await setPaused(db, channel, paused);
      console.log(`${paused ? 'Paused' : 'Resumed'} ${channel}`);
    }
  });
