import { applyDecorators, type Type } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiExtraModels, getSchemaPath } from '@nestjs/swagger';
import { MAX_FILE_BYTES } from '#paper/tables';

export const LIST_FILE = { fileField: 'file', maxBytes: MAX_FILE_BYTES, json: ['mapping'] };

export function ApiListFile(Options: Type, { orJson = false } = {}) {
  const file = {
    type: 'string',
    format: 'binary',
    description: 'CSV, TSV or XLSX, in a multipart form',
  };
  const allOf = [
    { type: 'object', ...(!orJson && { required: ['file'] }), properties: { file } },
    { $ref: getSchemaPath(Options) },
  ];
  return applyDecorators(
    ApiConsumes(...(orJson ? ['application/json'] : []), 'multipart/form-data'),
    ApiExtraModels(Options),
    ApiBody({ schema: { allOf } }),
  );
}
