import type { Paper } from '../letter.js';

/** An uploaded file. An image is measured in pixels, a letterhead in points. */
export interface Asset {
  id: string;
  bytes: Buffer;
  width: number;
  height: number;
  pageCount: number;
}

export type AssetSize = Omit<Asset, 'id' | 'bytes'>;

export interface JobLetter {
  id: string;
  address: string[];
  /** A letter that leaves the country names the sender's country too. */
  abroad: boolean;
  fields: Record<string, unknown>;
  qrUrl?: string | null;
}

/** All that the press needs: it reads no database. */
export interface Job {
  body: string;
  paper: Paper;
  duplex: boolean;
  sender: { home: string[]; abroad: string[] } | null;
  printAddresses: boolean;
  letterhead: Asset | null;
  images: Asset[];
  letters: JobLetter[];
}
