import type { FileHandle } from 'node:fs/promises';

interface Range {
  start?: number;
  /** The first byte that is left out. */
  end?: number;
  chunkBytes?: number;
}

/**
 * Reads an open file, which may have no name, as often as need be. Node's own stream would close the
 * file when its reader stops early.
 */
export async function* chunksOf(
  file: FileHandle,
  { start = 0, end = Infinity, chunkBytes = 64 * 1024 }: Range = {},
): AsyncGenerator<Buffer> {
  for (let position = start; position < end;) {
    const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, end - position));
    const { bytesRead } = await file.read({ buffer, position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
