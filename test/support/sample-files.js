import { NodeCompiler } from '@myriaddreamin/typst-ts-node-compiler';
import { toPngBuffer } from 'lean-qr/extras/node_export';

/** A letterhead with one line of text at the top right of each page. */
export function letterheadPdf(paper, ...pages) {
  const source = pages.map((text) => `#page("${paper}", margin: 1cm, align(right)[${text}])`);
  return NodeCompiler.create().pdf({ mainFileContent: source.join('\n') });
}

export const blackPng = (side) =>
  Buffer.from(toPngBuffer({ size: side, get: () => true }, { pad: 0 }));
