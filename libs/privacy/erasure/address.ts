import { erasedAddress } from '#email/messages';
import { parseMailbox } from '#email/mime';

const folded = (text: string) => text.toLowerCase().normalize();

/** The email address to erase, however its case and accents were typed. */
export class Address {
  readonly text: string;
  /** A part that Postgres finds in every spelling, even inside JSON. Its `lower` may know only ASCII. */
  readonly clue: string;
  private readonly mention: RegExp;

  constructor(address: string) {
    this.text = folded(address);
    this.clue = /[\w.+-]*@[^@]*$/.exec(this.text)?.[0] ?? '@';
    const spellings = [this.text, this.text.normalize('NFD')].map((text) =>
      text.replace(/[$()*+.?[\\\]^{|}/]/g, '\\$&'),
    );
    // joann@example.com and ann@example.com.au are other people.
    this.mention = new RegExp(
      String.raw`(?<![\p{L}\p{N}._+-])(?:${spellings.join('|')})(?![.-]?[\p{L}\p{N}])`,
      'giu',
    );
  }

  /** Takes `ann@example.com` or `Ann <ann@example.com>`. */
  is(mailbox: string): boolean {
    return folded(parseMailbox(mailbox)?.address ?? mailbox) === this.text;
  }

  isWithin(text: string): boolean {
    return folded(text).includes(this.text);
  }

  cutFrom(text: string): string {
    return text.replace(this.mention, erasedAddress());
  }
}
