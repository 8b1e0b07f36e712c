import { existsSync } from 'node:fs';
import { isPaused, setPaused } from '#handover';
import type { Settings } from '#platform/config';
import type { Database } from '#platform/database';
import type { DataDir, Destinations } from '../launcher/index.js';

const CHANNELS = ['email', 'print'] as const;
const FOLDERS = { email: 'mail', print: 'print' };

type Channel = (typeof CHANNELS)[number];

/** Loaded only when a destination changes, as it is most of the product. */
const monitoring = () => import('#monitoring');

/**
 * Gives the settings that send each channel with no URL to its folder in DATA_DIR. A channel that has
 * ever had a URL gets none: its mail is real, and must not be called sent for being in a folder.
 */
export async function settleDestinations(db: Database, dataDir: DataDir, given: Settings) {
  const saved = dataDir.destinations;
  const urls = { email: given.smtpUrl, print: given.printUrl };
  const now: Destinations = { email: 'live', print: 'live' };
  for (const channel of CHANNELS) {
    const before = saved?.[channel] ?? (await findOut(db, dataDir, channel));
    if (before === 'live') continue;
    if (!urls[channel]) now[channel] = 'folder';
    if (before === now[channel]) continue;

    if (before === 'unsure' && channel === 'email') {
      await (await import('#email/messages')).markCapturedAsTest(db);
    }
    // Live mail that waits was, or may have been, meant for the other place. The capture folder takes none.
    const wouldTakeIt = now[channel] === 'live' || channel === 'print';
    if (wouldTakeIt && (await (await monitoring()).hasWaitingMail(db, channel))) {
      await setPaused(db, channel, true);
    }
  }
  dataDir.saveDestinations(now);
  return {
    SENDONCE_CAPTURE_DIR: now.email === 'folder' ? dataDir.folder(FOLDERS.email) : undefined,
    PRINT_URL: now.print === 'folder' ? dataDir.folderUrl(FOLDERS.print) : urls.print,
  };
}

export async function pausedChannels(db: Database): Promise<Channel[]> {
  const paused = await Promise.all(CHANNELS.map((channel) => isPaused(db, channel)));
  return CHANNELS.filter((_, index) => paused[index]);
}

/** Version 0.1.0 kept no record, but it made a channel's folder only when it ran with no URL. */
async function findOut(db: Database, dataDir: DataDir, channel: Channel) {
  if (!existsSync(dataDir.path(FOLDERS[channel]))) return 'live';
  return (await (await monitoring()).hasMetPeer(db, channel)) ? 'live' : 'unsure';
}
