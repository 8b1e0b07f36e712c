/** Reads one attachment's `content` from the text of a JSON value, a piece at a time. */
export interface ContentDecoder {
  /** The byte that ends the value. */
  readonly closer: number;
  /** The error message, less the field's name, for when `decode` gives undefined. */
  readonly fault: string;
  decode(piece: Buffer, isLast: boolean): Buffer | undefined;
}

const CUT_ESCAPE = /\\(?:u.{0,3})?$/;
const NOT_BASE64 = /[^\w+/-]/;
const LAST_GROUP = /^(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?|[\w+/-]{4})?$/;

/** Validates as it decodes, because Buffer.from silently skips characters that are not base64. */
export class Base64Decoder implements ContentDecoder {
  readonly closer = '"'.charCodeAt(0);
  readonly fault =
    'is not base64. Only a calendar, which starts BEGIN:VCALENDAR, may be plain text';
  private cutEscape = '';
  private lastGroup = '';

  decode(piece: Buffer, isLast: boolean): Buffer | undefined {
    const written = this.cutEscape + piece.toString('latin1');
    this.cutEscape = isLast ? '' : (CUT_ESCAPE.exec(written.slice(-5))?.[0] ?? '');
    const unescaped = unescape(written.slice(0, written.length - this.cutEscape.length));
    if (unescaped === undefined) return undefined;

    const text = this.lastGroup + unescaped;
    const groups = text.slice(0, Math.max(text.length - 1, 0) & ~3);
    this.lastGroup = text.slice(groups.length);
    if (NOT_BASE64.test(groups) || (isLast && !LAST_GROUP.test(this.lastGroup))) return undefined;
    return Buffer.from(isLast ? text : groups, 'base64');
  }
}

/** Some JSON writers escape `/`, `+` or `=`, and some base64 comes in lines. */
function unescape(text: string): string | undefined {
  if (!text.includes('\\')) return text;
  try {
    return (JSON.parse(`"${text}"`) as string).replace(/[\r\n]/g, '');
  } catch {
    return undefined;
  }
}

const [ZERO = 0, COMMA, ...SPACES] = Buffer.from('0, \t\r\n');

export class ByteArrayDecoder implements ContentDecoder {
  readonly closer = ']'.charCodeAt(0);
  readonly fault = 'must be base64, or an array of whole numbers from 0 to 255';
  private value = 0;
  private after: 'start' | 'comma' | 'digit' | 'number' = 'start';

  decode(piece: Buffer, isLast: boolean): Buffer | undefined {
    const bytes = Buffer.allocUnsafe((piece.length >> 1) + 2);
    let length = 0;
    let { value, after } = this;
    for (let at = 0; at < piece.length; at++) {
      const code = piece[at] ?? 0;
      const digit = code - ZERO;
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
        if (value > 255 || after === 'number') return undefined;
        after = 'digit';
      } else if (code === COMMA && (after === 'digit' || after === 'number')) {
        bytes[length++] = value;
        value = 0;
        after = 'comma';
      } else if (!SPACES.includes(code)) return undefined;
      else if (after === 'digit') after = 'number';
    }
    if (isLast && after === 'comma') return undefined;
    if (isLast && after !== 'start') bytes[length++] = value;
    Object.assign(this, { value, after });
    // A copy, as a view would keep the unused room alive.
    return Buffer.from(bytes.subarray(0, length));
  }
}
