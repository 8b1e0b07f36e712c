import { detectMimeType } from 'nodemailer/lib/mime-funcs';

// A file is one opaque part: were it labelled multipart, readers would look for parts inside it.
const FILE_TYPE = /^(?!multipart\/)[\w.+-]{1,127}\/[\w!#$&^.+-]{1,127}(?: *;[ -~]{0,500})?$/i;

export const isFileType = (text: string) => FILE_TYPE.test(text);

/** The type given, or else the one that the file's name implies. */
export function contentTypeOf(filename: string | null, given?: string | null): string {
  if (given && isFileType(given)) return given;
  const implied = detectMimeType(/\.(\w+)$/.exec(filename ?? '')?.[1] ?? 'bin');
  return isFileType(implied) ? implied : 'application/octet-stream';
}
