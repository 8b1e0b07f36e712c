import { Refusal } from '#platform/errors';
import { MB } from '#platform/units';

export const MAX_FILE_BYTES = 100 * MB;
export const MAX_ROWS = 500_000;
/** Counts empty rows too. It is twice the rows of a full Excel sheet. */
export const MAX_LINES = 2 * 1_048_576;
export const MAX_COLUMNS = 500;
export const MAX_ROW_LENGTH = 100_000;
/** Limits both a workbook's unzipped parts and the total text of any file's rows. */
const MAX_UNPACKED_BYTES = 512 * MB;
/** A list unpacks to 5 to 20 times its size, but a made-up file can unpack to millions of times. */
const MAX_GROWTH = 100;
const ALWAYS_ALLOWED_BYTES = 16 * MB;
/** A workbook's table of distinct texts has to be held in memory. */
export const MAX_SHARED_TEXT_BYTES = 128 * MB;
/** Rows that each of a report's lists shows. The counts go on past it. */
export const MAX_LISTED = 10_000;

export const megabytes = (bytes: number) => `${bytes / MB} MB`;

export const overLimit = (limit: string, field = 'file') =>
  new Refusal(413, 'payload_too_large', `${field} is over the limit of ${limit}`, { field });

/** Keeps what is made from a file, and so the work that it takes, in proportion to the file's size. */
export class UnpackBudget {
  private readonly limit: number;
  private spent = 0;

  constructor(fileBytes: number) {
    const inProportion = ALWAYS_ALLOWED_BYTES + Math.ceil((MAX_GROWTH * fileBytes) / MB) * MB;
    this.limit = Math.min(inProportion, MAX_UNPACKED_BYTES);
  }

  spend(bytes: number): void {
    if ((this.spent += bytes) <= this.limit) return;
    const scope = this.limit < MAX_UNPACKED_BYTES ? ' for a file of its size: save it as CSV' : '';
    throw overLimit(`${megabytes(this.limit)} unpacked${scope}`);
  }
}
