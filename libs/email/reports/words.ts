const MAX_WORDS_LENGTH = 2000;

const LINK = /\b(?:https?|mailto):[!-~]*/gi;
/** An address or a host name. Splitting at spaces would not do, as Japanese and Chinese have none. */
const NAME = /[\w+=%.-]+(?:@[\w.-]*)?/g;
const isName = (token: string) => /@|[a-z\d]\.[a-z][a-z\d]/i.test(token);

/** Servers often write their language without its accents. */
const withoutAccents = (text: string) =>
  text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

/** What a text says, on one line and less what it quotes: spam@example.com says nothing about spam. */
export const wordsOf = (text: string) =>
  withoutAccents(text.slice(0, MAX_WORDS_LENGTH))
    .replace(LINK, ' ')
    .replace(NAME, (token) => (isName(token) ? ' ' : token))
    .replace(/[<>()[\]"«»“”„「」]/g, ' ')
    .replace(/’/g, "'")
    .replace(/\s+/g, ' ');

/** Alternative patterns, to be tried on `wordsOf` a text. */
export const anyOf = (...patterns: string[]) =>
  new RegExp(withoutAccents(patterns.join('|')), 'iu');
