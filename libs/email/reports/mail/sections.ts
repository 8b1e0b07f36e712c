import { textFromHtml } from '#email/mime';
import { REPLY_CODE } from '../cause.js';
import { anyOf, wordsOf } from '../words.js';
import { addressesIn, fieldsIn, type Field } from './fields.js';
import type { Part } from './parts.js';

const MAX_SECTION_LENGTH = 100_000;

/** A report by mail, with the reporter's own words set apart from the email that it returns. */
export interface Sections {
  /** What the reporter wrote for people. */
  notice: string;
  /** What it wrote for programs: the fields of RFC 3464 or RFC 5965. */
  fields: Field[];
  /** Whether they have a part of their own, as the RFCs ask, or were only found in the notice. */
  hasFieldsPart: boolean;
  /** The headers of the returned email, or as many as the notice repeats. */
  original: Field[];
}

const FIELDS_TYPE = /^message\/(?:(?:global-)?delivery-status|feedback-report)$/;
const ORIGINAL_TYPE = /^(?:message\/|text\/rfc822)/;
const STARTS_WITH_FIELDS =
  /^(?:reporting-mta|original-envelope-id|final-recipient|feedback-type):/i;

/** Headers that only a real copy of an email has. */
const COPIED_HEADER =
  /^(?:received|x-received|return-path|delivered-to|dkim-signature|mime-version|authentication-results):|^content-type: *(?:message\/rfc822|text\/rfc822)/i;
/** These start a copy too, but a notice may also open with them to say which email it means. */
const SUMMARY_HEADER = /^(?:from|message-id):/i;
/** Where a notice starts to repeat the email's subject. */
const SUBJECT =
  /(?:\b(?:subject|betreff|onderwerp|emne|objet|sujet|asunto|assunto|oggetto|temat|předmět|aihe|tárgy|konu)\b|ämne|тема|件名|主题|主旨|제목)[^:："'@]{0,20}[:："']/iu;

const ORIGINAL = anyOf(
  String.raw`(?:original|returned|unsent|undelivered) (?:e-?)?(?:message|mail)(?: headers?| info| text)?|copy of (?:the|your) (?:original )?(?:message|e?mail)(?: headers?)?|message (?:text|headers?|body)`,
  'ursprüngliche (?:nachricht|e-?mail)|original-?nachricht|kopie der nachricht|oorspronkelijke? bericht|ursprungligt meddelande|oprindelig meddelelse',
  "message (?:d'origine|original)|mensa(?:je|gem) original|messaggio originale|oryginalna wiadomość|původní zpráva|исходное (?:сообщение|письмо)|копия письма",
  'alkuperäinen viesti|eredeti üzenet|orijinal (?:mesaj|ileti)|元の(?:メッセージ|メール)|オリジナルメッセージ|原始?(?:邮件|郵件)|원본 (?:메시지|메일)',
).source;
/** A heading such as "----- Original message -----", and not a sentence that only mentions it. */
const ORIGINAL_HEADING = anyOf(
  `^ ?[|]?[-=_*]{2}.{0,60}(?:${ORIGINAL})`,
  `^.{0,40}(?:${ORIGINAL})(?: follows?[.:]?| ?[:：]) ?$`,
);

export function sectionsOf(parts: Part[]): Sections {
  const texts = parts
    .map(({ type, text }) => ({ type, text: text.slice(0, MAX_SECTION_LENGTH).trimStart() }))
    .filter(({ text }) => text);
  const enclosedAt = texts.findIndex(
    ({ type }) => ORIGINAL_TYPE.test(type) && !FIELDS_TYPE.test(type),
  );
  // Only the first text is the notice. A later one may be the body of the returned email.
  const [first, ...later] = texts
    .slice(0, enclosedAt === -1 ? undefined : enclosedAt)
    .filter(({ type }) => !FIELDS_TYPE.test(type));
  const { notice, quoted } = splitAtOriginal(
    first?.type === 'text/html' ? textFromHtml(first.text) : (first?.text ?? ''),
  );
  const fieldsPart =
    texts.find(({ type }) => FIELDS_TYPE.test(type)) ??
    later.find(({ text }) => STARTS_WITH_FIELDS.test(text));
  const copy = texts[enclosedAt] ?? later.find(({ text }) => COPIED_HEADER.test(text));
  return {
    notice,
    fields: fieldsIn(fieldsPart ? splitAtOriginal(fieldsPart.text).notice : notice),
    hasFieldsPart: fieldsPart !== undefined,
    original: fieldsIn(copy ? (copy.text.split('\n\n', 1)[0] ?? '') : quoted),
  };
}

/** `quoted` is all that comes from the returned email, whose own words must not be taken for a report. */
function splitAtOriginal(text: string): { notice: string; quoted: string } {
  const lines = text.split('\n');
  const notice: string[] = [];
  const quoted: string[] = [];
  let hasReported = false;
  let at = 0;
  for (const line of lines) {
    const bare = line.replace(/^(?:> ?)?\s*/, '');
    const isSummary = SUMMARY_HEADER.test(bare) && addressesIn(bare).length < 2;
    const isHeading = bare !== '' && ORIGINAL_HEADING.test(wordsOf(bare.slice(0, 200)));
    if (COPIED_HEADER.test(bare) || isHeading || (isSummary && hasReported)) break;
    at++;
    if (isSummary || /^>(?!>>)/.test(line)) {
      quoted.push(bare);
      continue;
    }
    const found = SUBJECT.exec(line);
    const subject = found && !REPLY_CODE.test(line.slice(0, found.index)) ? found : undefined;
    if (subject) quoted.push(`Subject: ${line.slice(subject.index + subject[0].length)}`);
    const own = line.slice(0, subject?.index);
    notice.push(own);
    hasReported ||= REPLY_CODE.test(own) || (own.includes('@') && !/^(?:to|cc):/i.test(bare));
  }
  return { notice: notice.join('\n'), quoted: [...quoted, '', ...lines.slice(at)].join('\n') };
}
