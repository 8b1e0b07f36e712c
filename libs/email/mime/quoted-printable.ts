const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const EQUALS = 61;
const TILDE = 126;
const HEX = Buffer.from('0123456789ABCDEF');
const IS_LITERAL = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte === TAB || (byte >= SPACE && byte <= TILDE && byte !== EQUALS)),
);
/** RFC 2045 allows 76, and a soft line break takes one. */
const LINE = 75;
const ESCAPE = 3;
/** An escaped character of four bytes is never split, so a line can end this early. */
const SHORTEST_LINE = LINE - 4 * ESCAPE + 1;

/** How many bytes the UTF-8 character that starts with this one has. 1 in the middle of a character. */
const lengthFrom = (byte: number) => (byte < 0xc0 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4);

/** Whether each of four bytes is from a space to a tilde, and no equals sign. Any other sets its top bit here. */
const arePlain = (four: number) =>
  ((four | (four + 0x01010101) | (four - 0x20202020) | ((four ^ 0x3d3d3d3d) - 0x01010101)) &
    0x80808080) ===
  0;

const viewOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Room for the worst case is three times the text. Made anew for each email, it would keep the collector busy. */
let room = Buffer.alloc(0);

/**
 * UTF-8 text as quoted-printable, with CRLF for each kind of line end. It takes one pass over the bytes,
 * where nodemailer's encoder makes strings of them and runs several regular expressions on each line.
 */
export function quotedPrintable(text: Buffer): Buffer {
  const { length } = text;
  const most = (length + Math.ceil((length * ESCAPE) / SHORTEST_LINE)) * ESCAPE;
  if (room.length < most) room = Buffer.allocUnsafe(most);
  const encoded = room;
  const source = viewOf(text);
  const target = viewOf(encoded);
  let to = 0;
  let lineEnd = LINE;
  for (let from = 0; from < length; from++) {
    // The byte after each four is looked at too, as a space before a line's end must be escaped.
    for (; from + 4 < length && to + 4 <= lineEnd; from += 4, to += 4) {
      const four = source.getInt32(from);
      if (!arePlain(four) || source.getUint8(from + 4) < SPACE) break;
      target.setInt32(to, four);
    }
    const byte = source.getUint8(from);
    if (byte === CR || byte === LF) {
      if (byte === CR && text[from + 1] === LF) from++;
      encoded[to++] = CR;
      encoded[to++] = LF;
      lineEnd = to + LINE;
      continue;
    }
    // A relay may strip white space from the end of a line.
    const isLiteral = IS_LITERAL[byte] === 1 && !(byte <= SPACE && endsLine(text[from + 1]));
    // Some readers decode each line by itself, so a character's bytes stay together.
    if (to + (isLiteral ? 1 : lengthFrom(byte) * ESCAPE) > lineEnd) {
      encoded[to++] = EQUALS;
      encoded[to++] = CR;
      encoded[to++] = LF;
      lineEnd = to + LINE;
    }
    if (isLiteral) encoded[to++] = byte;
    else {
      encoded[to++] = EQUALS;
      encoded[to++] = HEX[byte >> 4] ?? 0;
      encoded[to++] = HEX[byte & 15] ?? 0;
    }
  }
  return Buffer.copyBytesFrom(encoded, 0, to);
}

const endsLine = (next: number | undefined) => next === undefined || next === CR || next === LF;
