import { FolderRelay } from './folder-relay.js';
import type { Relay } from './relay.js';
import { SmtpRelay } from './smtp-relay.js';

export const openRelay = (url: string): Relay =>
  url.startsWith('file:') ? new FolderRelay(url) : new SmtpRelay(url);
