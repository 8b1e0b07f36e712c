import { applyDecorators, type Type } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiExtraModels, getSchemaPath } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { MAX_FILE_BYTES } from '#paper/tables';
import { invalid } from '#platform/errors';
import { validated } from '#platform/validation';
import { withUpload, type UploadedFile } from '../http/upload.js';

const RULES = { fileField: 'file', maxBytes: MAX_FILE_BYTES, json: ['mapping'] };

export function withListFile<Options extends object, T>(
  request: FastifyRequest,
  Dto: new () => Options,
  work: (source: Options & { file: UploadedFile }) => Promise<T>,
): Promise<T> {
  return withUpload(request, RULES, ({ fields, file }) => {
    const options = validated(Dto, fields ?? {});
    if (file) return work({ ...options, file });
    throw invalid(
      'file',
      'Missing `file` field: send it as multipart/form-data',
      'missing_required_field',
    );
  });
}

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
