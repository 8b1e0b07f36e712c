import { detectMimeType } from 'nodemailer/lib/mime-funcs';

export const OPAQUE_TYPE = 'application/octet-stream';

const MEDIA_TYPE = /^[\w.+-]{1,127}\/[\w!#$&^.+-]{1,127}(?: *;[\t\P{Cc}]{0,500})?$/u;

export const isMediaType = (text: string) => MEDIA_TYPE.test(text);

// A file is one opaque part: were it labelled multipart, readers would look for parts inside it.
const isFileType = (text: string) => isMediaType(text) && !/^multipart\//i.test(text);

/** The type given, or else the one that the file's name implies. */
export function contentTypeOf(filename: string | null, given?: string | null): string {
  if (given && isFileType(given)) return given;
  const implied = detectMimeType(/\.(\w+)$/.exec(filename ?? '')?.[1] ?? 'bin');
  return isFileType(implied) ? implied : OPAQUE_TYPE;
}
