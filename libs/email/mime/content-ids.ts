const REFERENCE = /cid:((?:(?!cid:)[^\s"<>]){1,800})/gi;

// Ids are ASCII. decodeURIComponent throws on a stray %, which is slow in HTML full of them.
const percentDecoded = (text: string) =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));

/**
 * The files that the HTML shows, by `cid:` and their content id. Only those are inline: mail
 * programs hide an inline part from the list of attachments, so any other would be seen nowhere.
 */
export function filesShownBy<File extends { contentId: string | null }>(
  html: string | null | undefined,
  files: File[],
): File[] {
  const unseen = new Set(files.flatMap(({ contentId }) => contentId ?? []));
  if (!html || unseen.size === 0) return [];
  for (const [, written = ''] of html.matchAll(REFERENCE)) {
    // In CSS or between single quotes, the match runs on past the end of the id.
    for (const id of [written.replaceAll('&amp;', '&'), written.replace(/['),;&#?].*/, '')]) {
      unseen.delete(id);
      unseen.delete(percentDecoded(id));
    }
    if (unseen.size === 0) break;
  }
  return files.filter(({ contentId }) => contentId && !unseen.has(contentId));
}
