import { fileURLToPath } from 'node:url';
import type { Carrier } from './carrier.js';
import { FolderCarrier } from './folder/folder-carrier.js';
import { IppCarrier } from './ipp/ipp-carrier.js';
import { LobCarrier } from './lob/lob-carrier.js';

/** The carrier that a `PRINT_URL` names. */
export function carrierFor(printUrl: string): Carrier {
  const url = new URL(printUrl);
  if (url.protocol === 'file:') return new FolderCarrier(fileURLToPath(url));
  return url.protocol === 'lob:' ? new LobCarrier(url) : new IppCarrier(url);
}
