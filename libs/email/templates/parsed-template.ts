import { formatMailbox, textFromHtml } from '#email/mime';
import { lengthOf, type TemplateContent, type Variable } from './content.js';
import { parseText, type ParsedText } from './placeholders.js';

/** About what a placeholder adds to a parsed text's memory, in characters. */
const PLACEHOLDER_SIZE = 16;

/** All that can be worked out from a template alone, so that no email has to. */
export interface ParsedTemplate {
  from: string | null;
  replyTo: string[];
  subject: ParsedText | null;
  html: ParsedText;
  text: ParsedText | null;
  variables: Map<string, Variable>;
  /** The keys whose values are HTML, each with its fallback as plain text if it has one. */
  htmlKeys: Map<string, string | undefined>;
  /** Its memory, in characters. */
  size: number;
}

export function parseTemplate(content: TemplateContent): ParsedTemplate {
  const subject = content.subject === null ? null : parseText(content.subject);
  const html = parseText(content.html);
  const text = content.text === null ? null : parseText(content.text);
  const variables = new Map(content.variables.map((variable) => [variable.key, variable]));

  const htmlKeys: ParsedTemplate['htmlKeys'] = new Map();
  let size = lengthOf(content);
  for (const parsed of [subject, html, text].filter((each) => each !== null)) {
    size += PLACEHOLDER_SIZE * parsed.placeholderCount;
    for (const { key, takesHtml } of parsed.counts.keys()) {
      if (!takesHtml || htmlKeys.has(key)) continue;
      const fallback = variables.get(key)?.fallback;
      htmlKeys.set(key, typeof fallback === 'string' ? textFromHtml(fallback) : undefined);
    }
  }
  const from = content.from && formatMailbox(content.from);
  const replyTo = content.replyTo.map(formatMailbox);
  return { from, replyTo, subject, html, text, variables, htmlKeys, size };
}
