import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { SplitterChunk } from '@zone-eu/mailsplit';

type Node = Extract<SplitterChunk, { type: 'node' }>;

const MAX_PARTS = 100;
const CR = 0x0d;
const LF = 0x0a;

export interface Part {
  type: string;
  /** Its lines end in LF. */
  text: string;
}

export interface Mail {
  /** The first header of that name, unfolded, or an empty text. */
  header: (name: string) => string;
  /** The parts that hold text, in order. An enclosed message is one part, and is not opened. */
  parts: Part[];
}

/** Whatever of a message can be read: it may be cut short, or have boundaries that match nothing. */
export async function splitMail(message: Buffer): Promise<Mail> {
  // Loaded on first use: they pull in every character set, and few installations ever need them.
  const { Splitter } = (await import('@zone-eu/mailsplit')).default;
  const iconv = (await import('iconv-lite')).default;

  const bodies = new Map<Node, Buffer[]>();
  const splitter = new Splitter({ ignoreEmbedded: true, maxChildNodes: MAX_PARTS });
  splitter.on('data', (chunk) => {
    if (chunk.type === 'node') bodies.set(chunk, []);
    else bodies.get(chunk.node)?.push(chunk.value);
  });
  // The splitter ends a line only at LF, and a message that was saved with bare CRs has none.
  const lines = message.includes(LF) ? message : message.map((byte) => (byte === CR ? LF : byte));
  await pipeline([lines], splitter).catch((error: unknown) => {
    if ((error as { code?: string }).code !== 'EMAXLEN') throw error;
  });

  const nodes = [...bodies.keys()];
  const parents = new Set(nodes.map((node) => node.parentNode));
  const parts: Part[] = [];
  for (const [node, encoded] of bodies) {
    // A multipart in which no part was found still has its text, between boundaries that are misspelt.
    const type = (!node.multipart && node.contentType) || 'text/plain';
    if (parents.has(node) || !/^(?:text|message)\b/.test(type)) continue;
    const bytes = Buffer.concat(await Readable.from(encoded).pipe(node.getDecoder()).toArray());
    const charset = (node.charset || '').replace(/^(?:us-)?ascii$/i, '');
    // iconv-lite lacks ISO-2022-JP, and TextDecoder lacks the UTF-7 that Exchange writes.
    const text = /^iso-2022-jp/i.test(charset)
      ? new TextDecoder('iso-2022-jp').decode(bytes)
      : iconv.decode(bytes, iconv.encodingExists(charset) ? charset : 'utf8');
    parts.push({ type, text: text.replace(/\r\n?/g, '\n') });
  }
  const headers = nodes[0]?.headers;
  return { header: (name) => (headers ? headers.getFirst(name) : ''), parts };
}
