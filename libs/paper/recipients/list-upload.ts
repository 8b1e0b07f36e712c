import { invalid } from '#platform/errors';
import { validated } from '#platform/validation';
import type { FileSource } from './import/read-source.js';

/** A form that should hold a file of recipients, not yet checked. */
export interface ListUpload {
  fields: unknown;
  file?: FileSource['file'];
}

export function readListUpload<Options extends object>(
  Dto: new () => Options,
  { fields, file }: ListUpload,
): Options & Pick<FileSource, 'file'> {
  const options = validated(Dto, fields ?? {});
  if (file) return { ...options, file };
  const message = 'Missing `file` field: send it as multipart/form-data';
  throw invalid('file', message, 'missing_required_field');
}
