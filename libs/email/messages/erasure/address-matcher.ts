import { parseMailbox } from '#email/mime';
import { erasedAddress } from '../erased.js';

const folded = (text: string) => text.toLowerCase().normalize();

/** Finds the email address to erase, however its case and accents were typed. */
export class AddressMatcher {
  readonly text: string;
  /**
   * The end of the address, from the last character before the @ that is not plain ASCII. SQL narrows
   * its search by this, as Postgres's `lower` may know only ASCII and JSON may escape the rest.
   */
  readonly searchSuffix: string;
  private readonly mention: RegExp;

  constructor(address: string) {
    this.text = folded(address);
    this.searchSuffix = /[\w.+-]*@[^@]*$/.exec(this.text)?.[0] ?? '@';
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

  eraseFrom(text: string): string {
    return text.replace(this.mention, erasedAddress());
  }
}
