const DECLARES_2 = /(?<=^%PDF-|\/Version\s{0,8}\/)2\.\d/g;

/**
 * Letters are PDF 1.7, which more printers take, and Typst refuses to embed a later version. Only a
 * page's drawing is embedded, and 2.0 draws in the same way. No byte moves, so offsets stay right.
 */
export const asPdf17 = (pdf: Buffer) =>
  Buffer.from(pdf.toString('latin1').replace(DECLARES_2, '1.7'), 'latin1');
