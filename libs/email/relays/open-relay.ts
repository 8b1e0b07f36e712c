import { FolderRelay } from './folder-relay.js';
import type { RelayConfig } from './relay-config.js';
import type { Relay } from './relay.js';
import { SmtpRelay } from './smtp-relay.js';

export const openRelay = ({ target }: RelayConfig): Relay =>
  'folder' in target ? new FolderRelay(target.folder) : new SmtpRelay(target);
