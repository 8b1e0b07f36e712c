import { domainToUnicode } from 'node:url';
import { parseMailbox, withoutMentions, type Redaction } from '#email/mime';
import { erasedAddress } from '../erased.js';

const folded = (text: string) => text.toLowerCase().normalize();

// joann@example.com, o'ann@example.com and ann@example.com.au are other people than ann@example.com.
// In a link, what comes before an address may itself be escaped, as the = in `to%3Dann%40example.com`.
// ISO-2022-JP returns to ASCII with an escape that ends in a letter.
const STARTS = String.raw`(?:(?<![\p{L}\p{N}._+-]|[\p{L}\p{N}]['’])|(?<=%(?:2[026CF]|3[ABCDF])|\x1b\([BJ]))`;
const ENDS = String.raw`(?![.-]?[\p{L}\p{N}])`;

/** Finds the email address to erase, however its case, accents and domain were typed. */
export class AddressMatcher implements Redaction {
  readonly text: string;
  /** With its domain as mail servers spell it, and as people do if that differs. */
  readonly spellings: string[];
  /**
   * The plain ASCII around the @ that every spelling has. SQL narrows its search by this, as
   * Postgres's `lower` may know only ASCII and JSON may escape the rest.
   */
  readonly searchPart: string;
  /** That part as it is written, and as a link has it. */
  readonly searchTexts: string[];
  readonly mention: RegExp;
  readonly replacement = erasedAddress();
  private readonly mentionInName: RegExp;

  constructor(address: string) {
    this.text = folded(address);
    const readable = this.text.replace(/(?<=@)[^@]+$/, (host) => domainToUnicode(host) || host);
    this.spellings = [...new Set([this.text, readable])];
    const shared = readable === this.text ? this.text : this.text.replace(/[^@]+$/, '');
    this.searchPart = /[\w.+-]*@[^@]*$/.exec(shared)?.[0] ?? '@';
    this.searchTexts = [this.searchPart, encodeURIComponent(this.searchPart).toLowerCase()];
    const spellings = this.spellings
      .flatMap((text) => [text, text.normalize('NFD'), encodeURIComponent(text)])
      .map((text) => text.replace(/[$()*+.?[\\\]^{|}/]/g, '\\$&'))
      .join('|');
    this.mention = new RegExp(`${STARTS}(?:${spellings})${ENDS}`, 'giu');
    this.mentionInName = new RegExp(String.raw`(?<!\p{L})(?:${spellings})(?!\p{L})`, 'iu');
  }

  /** Takes `ann@example.com` or `Ann <ann@example.com>`. */
  is(mailbox: string): boolean {
    return folded(parseMailbox(mailbox)?.address ?? mailbox) === this.text;
  }

  isWithin(text: string): boolean {
    return this.spellings.some((spelling) => folded(text).includes(spelling));
  }

  isMentionedIn(text: string): boolean {
    return text.search(this.mention) >= 0;
  }

  /** As in `"ann@example.com via Shop" <forms@shop.example>`. */
  isInNameOf(mailbox: string): boolean {
    return this.isMentionedIn(parseMailbox(mailbox)?.name ?? '');
  }

  /** For a name that a program joined from parts, such as the key `welcome-ann@example.com-2`. */
  isPartOf(name: string): boolean {
    return this.mentionInName.test(name);
  }

  eraseFrom(text: string): string {
    return withoutMentions(text, this);
  }
}
