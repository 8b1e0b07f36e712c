import { applyDecorators, type Type } from '@nestjs/common';
import { ApiExtraModels, ApiResponse, getSchemaPath } from '@nestjs/swagger';

// The paper API's envelopes, for OpenAPI.

export const ApiData = (View: Type, status = 200) =>
  applyDecorators(
    ApiExtraModels(View),
    ApiResponse({ status, schema: { properties: { data: { $ref: getSchemaPath(View) } } } }),
  );

export const ApiPage = (View: Type) =>
  applyDecorators(
    ApiExtraModels(View),
    ApiResponse({
      status: 200,
      schema: {
        properties: {
          data: { type: 'array', items: { $ref: getSchemaPath(View) } },
          nextCursor: { type: 'string', nullable: true },
        },
      },
    }),
  );

export const ApiDeleted = () =>
  ApiResponse({
    status: 200,
    schema: {
      properties: {
        data: { properties: { id: { type: 'string' }, deleted: { type: 'boolean' } } },
      },
    },
  });

export const ApiFile = (type: string) =>
  ApiResponse({
    status: 200,
    content: { [type]: { schema: { type: 'string', format: 'binary' } } },
  });
