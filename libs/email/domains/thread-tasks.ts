// The program of the thread that `rsa.ts` starts.
import { sign, type KeyObject } from 'node:crypto';

export interface ToSign {
  /** One byte for each character. */
  text: string;
  key: KeyObject;
}

export const signAll = (all: ToSign[]) =>
  all.map(({ text, key }) => sign('sha256', Buffer.from(text, 'latin1'), key).toString('base64'));
