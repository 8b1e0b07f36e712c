import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { SplitterChunk } from '@zone-eu/mailsplit';
import { MB, piecesOf } from '#platform/units';
import type { Attachment } from './file-part.js';
import { storable } from './read-body.js';

type Node = Extract<SplitterChunk, { type: 'node' }>;

const isFile = ({ multipart, contentType, disposition, filename }: Node) =>
  !multipart &&
  (Boolean(filename) ||
    disposition === 'attachment' ||
    !/^text\/(?:plain|html)$/.test(contentType || 'text/plain'));

/**
 * The files in a message that a mail client wrote, or undefined if it has too many parts or too large
 * a header. An enclosed message counts as one file.
 */
export async function attachmentsIn(message: Buffer): Promise<Attachment[] | undefined> {
  // Loaded on first use: it pulls in every character set, and few installations ever need it.
  const { Splitter } = (await import('@zone-eu/mailsplit')).default;
  const parts = new Map<Node, Buffer[]>();
  const splitter = new Splitter({ ignoreEmbedded: true }).on('data', (chunk) => {
    if (chunk.type === 'node' && isFile(chunk)) parts.set(chunk, []);
    else if (chunk.type === 'body') parts.get(chunk.node)?.push(chunk.value);
  });
  try {
    await pipeline(piecesOf(message, MB), splitter);
  } catch (error) {
    if ((error as { code?: string }).code !== 'EMAXLEN') throw error;
    return undefined;
  }

  const files: Attachment[] = [];
  for (const [node, encoded] of parts) {
    const decoded = Readable.from(encoded.splice(0)).pipe(node.getDecoder());
    const contentId = node.headers && node.headers.getFirst('content-id').replace(/^<|>$/g, '');
    files.push({
      filename: node.filename ? storable(node.filename) : null,
      contentType: node.contentType ? storable(node.contentType) : null,
      contentId: contentId && node.disposition !== 'attachment' ? storable(contentId) : null,
      content: Buffer.concat(await decoded.toArray()),
    });
  }
  return files;
}
