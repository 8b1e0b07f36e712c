import { squash } from '#paper/tables';
import { certainName } from '../address/keys.js';
import type { PostalAddress } from '../address/postal-address.js';
import { isInitial, isTitle, nameWords, sexOf } from './names.js';

type Named = Pick<PostalAddress, 'name' | 'company'>;

/**
 * Whether two addressees at one address are one person, for erasure, which cannot be undone. A title
 * or a company that only one of them has makes no difference. Initials and other spellings do.
 */
export function isSamePerson(one: Named, other: Named): boolean {
  if (one.name && other.name && one.company && other.company) {
    if (squash(one.company) !== squash(other.company)) return false;
  }
  const [a = '', b = ''] = [one, other].map(({ name, company }) => name || (company ?? ''));
  if (certainName(a) === certainName(b)) return true;

  const [sex, otherSex] = [sexOf(nameWords(a)), sexOf(nameWords(b))];
  if (sex && otherSex && sex !== otherSex) return false;
  const words = withoutTitles(a);
  // Only its title tells `Mr J Smith` from `Mrs J Smith`.
  const isFullName = words.filter((word) => !isInitial(word)).length > 1;
  return isFullName && words.join() === withoutTitles(b).join();
}

function withoutTitles(name: string): string[] {
  const words = certainName(name).split(' ');
  return words.slice(words.findIndex((word) => !isTitle(word)));
}
