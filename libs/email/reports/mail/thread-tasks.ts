// The program of the thread that `off-loop.ts` starts.
import { readMail } from './read-mail.js';

export const reportsIn = ({ bytes, signedAddress }: { bytes: Uint8Array; signedAddress: string }) =>
  readMail(Buffer.from(bytes), signedAddress);
