import { invalid } from '#platform/errors';

export const attachmentRefusal = (field: string, fault: string) =>
  invalid(field, `${field} ${fault}`, 'invalid_attachment');

export const attachmentsTooLarge = () =>
  attachmentRefusal('attachments', 'must not be larger than 40 MB in all');
