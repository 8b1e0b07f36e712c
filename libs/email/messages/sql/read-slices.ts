import type { Sql } from '#platform/database';
import { MB } from '#platform/units';

// The driver gets bytea as hex in one string, which for a whole file is many times its size.
export const SLICE_BYTES = MB;

const SLICES = {
  attachment: 'SELECT substr(content, $2, $3) AS slice FROM email_attachments WHERE id = $1',
  message: 'SELECT substr(raw, $2, $3) AS slice FROM emails WHERE id = $1',
};

interface Stored {
  id: string;
  size: number;
}

/** A slice at a time, so that a slow reader holds neither the whole value nor a connection. */
export async function* readSlices(sql: Sql, kind: keyof typeof SLICES, { id, size }: Stored) {
  for (let at = 0; at < size; at += SLICE_BYTES) {
    const [row] = await sql.query<{ slice: Buffer | null }>(SLICES[kind], [
      id,
      at + 1,
      SLICE_BYTES,
    ]);
    if (!row?.slice) throw new Error(`The ${kind} was deleted while it was being read`);
    yield row.slice;
  }
}

/** `afterSlice` can throw to stop it. */
export async function readWhole(
  sql: Sql,
  kind: keyof typeof SLICES,
  stored: Stored,
  afterSlice?: () => void,
) {
  const whole = Buffer.alloc(stored.size);
  let at = 0;
  for await (const slice of readSlices(sql, kind, stored)) {
    at += slice.copy(whole, at);
    afterSlice?.();
  }
  return whole;
}
