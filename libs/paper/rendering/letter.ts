import type { PostalAddress } from '#paper/recipients';

export const PAPERS = ['us-letter', 'a4'] as const;
export type Paper = (typeof PAPERS)[number];

export const USE_TYPES = ['marketing', 'operational'] as const;
export type UseType = (typeof USE_TYPES)[number];

/**
 * All that decides how a letter looks, as plain JSON. The assets that it names never change and are
 * never removed, so a copy prints the same after its template or images are edited or deleted.
 */
export interface LetterDesign {
  accountId: string;
  body: string;
  paper: Paper;
  returnAddress: PostalAddress | null;
  duplex: boolean;
  color: boolean;
  useType: UseType;
  letterheadId: string | null;
  imageIds: string[];
}

export type Addressee = PostalAddress & { fields?: Record<string, unknown> | null };

export interface LetterToRender {
  id: string;
  recipient: Addressee;
  qrUrl?: string | null;
}

export interface RenderOptions {
  /** `blank` leaves the address area of a US letter empty, for Lob to print. Default: `window`. */
  addresses?: 'window' | 'blank';
}

export interface PlacedLetter {
  id: string;
  /** Counted from 1. */
  firstPage: number;
  /** Without the blank page that pads a duplex letter to a whole sheet. */
  pageCount: number;
}

export interface LetterFault {
  id: string;
  reason: string;
}

/** Every letter given is in `letters` or in `faults`, in the order given. */
export interface Layout {
  letters: PlacedLetter[];
  faults: LetterFault[];
  /** Pages in the whole file, padding included. */
  pageCount: number;
}

export interface Rendered extends Layout {
  /** Null when no letter could print. */
  pdf: Buffer | null;
}
